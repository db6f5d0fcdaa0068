// A balance board of four load cells, each on an HX711. Parts and wiring are in docs/boards.md.
// It prints "time_ms,cell,cell,cell,cell" in raw counts; `sealegs board setup` does the rest.

const uint8_t CLOCK_PIN = 2;  // shared, so that all four are read at once
const uint8_t DATA_PINS[] = {3, 4, 5, 6};
const uint8_t CELLS = sizeof DATA_PINS;
const unsigned long PATIENCE_MS = 1000;

unsigned long lastLineMs = 0;

void setup() {
  Serial.begin(115200);
  pinMode(CLOCK_PIN, OUTPUT);
  digitalWrite(CLOCK_PIN, LOW);
  // With the pull-up, a loose wire reads as "not ready" instead of as noise.
  for (uint8_t pin : DATA_PINS) pinMode(pin, INPUT_PULLUP);
}

// The first cell without a finished conversion, or CELLS if all have one.
uint8_t waitingFor() {
  uint8_t cell = 0;
  while (cell < CELLS && digitalRead(DATA_PINS[cell]) == LOW) cell++;
  return cell;
}

void pulse() {
  // An interrupt could hold the clock high for over 60 microseconds, which powers the chips down.
  noInterrupts();
  digitalWrite(CLOCK_PIN, HIGH);
  delayMicroseconds(1);
  digitalWrite(CLOCK_PIN, LOW);
  interrupts();
}

void loop() {
  const uint8_t late = waitingFor();
  if (late < CELLS) {
    if (millis() - lastLineMs > PATIENCE_MS) {
      lastLineMs = millis();
      Serial.print(F("No answer from cell "));
      Serial.println(late + 1);
    }
    return;
  }

  lastLineMs = millis();
  int32_t counts[CELLS] = {};
  for (uint8_t bit = 0; bit < 24; bit++) {
    pulse();
    for (uint8_t cell = 0; cell < CELLS; cell++) counts[cell] = counts[cell] * 2 + digitalRead(DATA_PINS[cell]);
  }
  pulse();  // a 25th pulse selects channel A at gain 128

  Serial.print(lastLineMs);
  for (int32_t count : counts) {
    Serial.print(',');
    Serial.print(count < 0x800000L ? count : count - 0x1000000L);  // 24-bit two's complement
  }
  Serial.println();
}
