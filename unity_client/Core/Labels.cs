using System.Collections.Generic;

namespace Sealegs
{
    /// <summary>What is being played, as a few keys and values, kept within the service's limits.</summary>
    public sealed class Labels
    {
        public const int Most = 16, LongestKey = 40, LongestValue = 100;

        readonly Dictionary<string, string> _values = new Dictionary<string, string>();

        /// <summary>Sets a label, or removes it if the value is empty. A value that is too long is cut.</summary>
        /// <returns>Null, or why the label cannot be set.</returns>
        public string Set(string key, string value)
        {
            (key, value) = (key?.Trim() ?? "", value?.Trim() ?? "");
            if (key.Length == 0 || key.Length > LongestKey) return $"A label's key needs 1 to {LongestKey} characters";
            if (key == "participant" || key == "station" || key == "week") return $"A label cannot be called {key}";
            if (value.Length > LongestValue)
                value = value.Substring(0, LongestValue - (char.IsLowSurrogate(value[LongestValue]) ? 1 : 0));
            lock (_values)
            {
                if (value == "") _values.Remove(key);
                else if (_values.Count < Most || _values.ContainsKey(key)) _values[key] = value;
                else return $"There can be at most {Most} labels";
            }
            return null;
        }

        /// <summary>
        /// Writes what differs from the labels sent, and brings those up to date. False if nothing does.
        /// </summary>
        internal bool Drain(Dictionary<string, string> sent, JsonWriter message)
        {
            var changes = new Dictionary<string, string>();
            lock (_values)
            {
                foreach (string key in sent.Keys)
                    if (!_values.ContainsKey(key)) changes[key] = null;
                foreach (var (key, value) in _values)
                    if (!sent.TryGetValue(key, out string old) || old != value) changes[key] = value;
            }
            message.Begin("labels").Field("labels").Raw("{");
            string comma = "";
            foreach (var (key, value) in changes)
            {
                message.Raw(comma).Text(key).Raw(":").Text(value);
                comma = ",";
                if (value == null) sent.Remove(key);
                else sent[key] = value;
            }
            message.End().End();
            return changes.Count > 0;
        }
    }
}
