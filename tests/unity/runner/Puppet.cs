using System;
using System.Collections;
using System.Globalization;
using System.Linq;
using System.Reflection;

/// <summary>
/// Lets a Python test reach into a scene. A line holds get, set or call, a dotted path and any arguments, with tabs
/// between them. The answer is a line of JSON.
/// </summary>
static class Puppet
{
    const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static;
    static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

    static void Main(string[] culture)
    {
        CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = new CultureInfo(culture[0]);
        System.Threading.SynchronizationContext.SetSynchronizationContext(new MainThreadTrap());
        var scene = new Scene();
        for (string line = Console.ReadLine(); line != null; line = Console.ReadLine())
        {
            string[] words = line.Split('\t'), path = words[1].Split('.'), arguments = words.Skip(2).ToArray();
            object owner = path.Take(path.Length - 1).Aggregate((object)scene, Get);
            Console.WriteLine(Json(words[0] switch
            {
                "get" => Get(owner, path.Last()),
                "set" => Set(owner, path.Last(), arguments[0]),
                _ => Call(owner, path.Last(), arguments),
            }));
        }
    }

    static object Get(object owner, string name) =>
        owner is Scene scene && scene.Named.TryGetValue(name, out object part) ? part
        : owner?.GetType().GetMember(name, Public).Single() is FieldInfo field ? field.GetValue(owner)
        : owner?.GetType().GetProperty(name).GetValue(owner);

    static object Set(object owner, string name, string text)
    {
        if (owner.GetType().GetField(name) is FieldInfo field) field.SetValue(owner, Parse(text, field.FieldType));
        else owner.GetType().GetProperty(name).SetValue(owner, Parse(text, owner.GetType().GetProperty(name).PropertyType));
        return null;
    }

    static object Call(object owner, string name, string[] arguments)
    {
        MethodInfo method = owner.GetType().GetMethod(name, Public);
        return method.Invoke(owner, method.GetParameters()
            .Select((each, index) => index < arguments.Length ? Parse(arguments[index], each.ParameterType) : each.DefaultValue).ToArray());
    }

    static object Parse(string text, Type type) => text == "None" ? null
        : Convert.ChangeType(Uri.UnescapeDataString(text), Nullable.GetUnderlyingType(type) ?? type, Plain);

    static string Json(object value) => value switch
    {
        null => "null",
        bool flag => flag ? "true" : "false",
        string text => "\"" + string.Concat(text.Select(each => $"\\u{(int)each:x4}")) + "\"",
        IFormattable number => number.ToString(null, Plain),
        UnityEngine.Vector3 vector => Json(new[] { vector.x, vector.y, vector.z }),
        IEnumerable items => "[" + string.Join(",", items.Cast<object>().Select(Json)) + "]",
        _ => Json(value.ToString()),
    };

    /// <summary>Unity's context would run an await's continuation on the main thread. Here that ends the test.</summary>
    sealed class MainThreadTrap : System.Threading.SynchronizationContext
    {
        public override void Post(System.Threading.SendOrPostCallback work, object state) =>
            Environment.FailFast("Background work came back to the main thread");
    }
}
