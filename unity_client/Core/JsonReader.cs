using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Sealegs
{
    /// <summary>
    /// Parses JSON into dictionaries, lists, strings, doubles, booleans and null. Unity's JsonUtility would turn a
    /// missing speed into 0, and the usual libraries need reflection, which IL2CPP strips.
    /// </summary>
    sealed class JsonReader
    {
        const int Deepest = 32;

        readonly string _text;
        int _at;

        JsonReader(string text) => _text = text;

        /// <summary>The text's fields; none, unless it is a well-formed object.</summary>
        public static Fields Read(string text)
        {
            try { return new Fields(new JsonReader(text).Value(0)); }
            catch (FormatException) { return default; }
        }

        object Value(int depth)
        {
            if (depth > Deepest) throw new FormatException();
            if (Accept('"')) return RestOfString();
            if (Accept('['))
            {
                var items = new List<object>();
                while (More(']', items.Count == 0)) items.Add(Value(depth + 1));
                return items;
            }
            if (!Accept('{')) return Literal();
            var fields = new Dictionary<string, object>();
            while (More('}', fields.Count == 0))
            {
                if (!(Value(depth + 1) is string name) || !Accept(':')) throw new FormatException();
                fields[name] = Value(depth + 1);
            }
            return fields;
        }

        bool More(char end, bool first) => !Accept(end) && (first || Accept(',') ? true : throw new FormatException());

        object Literal()
        {
            int start = _at;
            while (_at < _text.Length && ",]} \t\r\n".IndexOf(_text[_at]) < 0) _at++;
            string word = _text.Substring(start, _at - start);
            if (word.Length == 0) throw new FormatException();
            if (word == "true" || word == "false") return word == "true";
            bool parsed = double.TryParse(word, NumberStyles.Float, CultureInfo.InvariantCulture, out double number);
            return parsed && double.IsFinite(number) ? (object)number : null;
        }

        string RestOfString()
        {
            var text = new StringBuilder();
            for (char next = Next(); next != '"'; next = Next()) text.Append(next == '\\' ? Escape() : next);
            return text.ToString();
        }

        char Escape()
        {
            char code = Next();
            if (code == 'u')
                return (char)int.Parse(new string(new[] { Next(), Next(), Next(), Next() }), NumberStyles.HexNumber);
            int control = "bfnrt".IndexOf(code);
            return control < 0 ? code : "\b\f\n\r\t"[control];
        }

        char Next() => _at < _text.Length ? _text[_at++] : throw new FormatException();

        bool Accept(char wanted)
        {
            while (_at < _text.Length && char.IsWhiteSpace(_text[_at])) _at++;
            if (_at == _text.Length || _text[_at] != wanted) return false;
            _at++;
            return true;
        }
    }

    /// <summary>A JSON object, in which a field that is missing or of another type reads as null.</summary>
    readonly struct Fields
    {
        readonly Dictionary<string, object> _values;

        public Fields(object value) => _values = value as Dictionary<string, object>;

        public IEnumerable<string> Names => _values?.Keys ?? (IEnumerable<string>)Array.Empty<string>();
        public Fields Object(string name) => new Fields(Find(name));
        public string Text(string name) => Find(name) as string;
        public bool? Flag(string name) => Find(name) as bool?;
        public float? Number(string name) => (float?)(Find(name) as double?);

        object Find(string name) => _values != null && _values.TryGetValue(name, out object value) ? value : null;
    }
}
