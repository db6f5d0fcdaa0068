using System;
using System.Text;

namespace Sealegs
{
    /// <summary>Builds one outgoing message. It can be reused, so that samples make no garbage.</summary>
    sealed class JsonWriter
    {
        const int Decimals = 6;
        const long Scale = 1_000_000;

        byte[] _bytes = new byte[128];
        int _length;

        public ArraySegment<byte> Bytes => new ArraySegment<byte>(_bytes, 0, _length);

        public JsonWriter Begin(string type)
        {
            _length = 0;
            return Raw("{\"type\":").Text(type);
        }

        public JsonWriter Field(string name) => Raw(",").Text(name).Raw(":");

        public JsonWriter End() => Raw("}");

        public JsonWriter Flag(bool? value) => Raw(value == null ? "null" : value.Value ? "true" : "false");

        /// <summary>Writes the digits itself, so no culture can put a comma in them.</summary>
        public JsonWriter Number(double value)
        {
            if (!(Math.Abs(value) < 1e12)) return Raw("null");
            long units = (long)Math.Round(Math.Abs(value) * Scale);
            if (value < 0 && units > 0) Put('-');
            Digits(units / Scale, 1);
            if (units % Scale == 0) return this;
            Put('.');
            Digits(units % Scale, Decimals);
            return this;
        }

        public JsonWriter Text(string text)
        {
            if (text == null) return Raw("null");
            Put('"');
            for (int index = 0; index < text.Length; index++)
            {
                char next = text[index];
                if (next < ' ' || next == '"' || next == '\\') Raw("\\u" + ((int)next).ToString("x4"));
                else if (next < 128) Put(next);
                else
                {
                    // The encoder replaces half of a surrogate pair, for which the service would refuse the message.
                    int count = char.IsSurrogatePair(text, index) ? 2 : 1;
                    foreach (byte part in Encoding.UTF8.GetBytes(text.Substring(index, count))) Put(part);
                    index += count - 1;
                }
            }
            return Raw("\"");
        }

        public JsonWriter Raw(string ascii)
        {
            foreach (char next in ascii) Put(next);
            return this;
        }

        void Digits(long value, int least)
        {
            if (value > 9 || least > 1) Digits(value / 10, least - 1);
            Put('0' + (int)(value % 10));
        }

        void Put(int value)
        {
            if (_length == _bytes.Length) Array.Resize(ref _bytes, 2 * _length);
            _bytes[_length++] = (byte)value;
        }
    }
}
