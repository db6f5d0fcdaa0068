// Runs the reference sketch for 20 simulated seconds, on an Uno's timing, with four HX711s that each keep their own time.
// Arguments: the conversion period in microseconds, and whether DOUT blips high when unread data is replaced.
#include <cstdint>
#include <cstdlib>
#include <iostream>

enum { LOW, HIGH, OUTPUT, INPUT_PULLUP };
#define F(text) text

double nowUs = 0;
bool blips;

struct Chip {
  double periodUs, nextUs;
  int32_t count;
  int pulses = 25;

  void run() {
    for (; nowUs >= nextUs; nextUs += periodUs) pulses = 0;  // a new conversion restarts a read that is under way
  }
  int out() {
    run();
    if (pulses > 24 || (blips && nextUs - nowUs < 75)) return HIGH;
    return pulses ? count >> (24 - pulses) & 1 : LOW;
  }
} chips[4];

unsigned long micros() { return nowUs += 4; }
unsigned long millis() { return (nowUs += 2) / 1000; }
void delayMicroseconds(int us) { nowUs += us; }
void pinMode(int, int) {}
void noInterrupts() {}
void interrupts() {}
int digitalRead(int pin) { return nowUs += 5, chips[pin - 3].out(); }
void digitalWrite(int, int level) {
  nowUs += 5;
  for (Chip &chip : chips) chip.run(), chip.pulses += level;
}

struct {
  void begin(long) {}
  void print(char mark) { nowUs += 10, std::cout << mark; }
  template <class T> void print(T value) { nowUs += 300, std::cout << value; }
  template <class T> void println(T value) { print(value), println(); }
  void println() { print('\n'); }
} Serial;

#include "sealegs_board.ino"

int main(int, char **arguments) {
  const double periodUs = atof(arguments[1]);
  blips = atoi(arguments[2]);
  const int32_t counts[] = {1234567, -345678, 4567, 2345678};
  const double paces[] = {1, 1.004, 0.989, 1.017};
  for (int cell = 0; cell < 4; cell++) chips[cell] = {periodUs * paces[cell], periodUs * (cell + 1) / 4, counts[cell]};
  for (setup(); nowUs < 20e6;) loop();
}
