using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Sealegs
{
    /// <summary>Where a station's live socket is, and the token that opens it.</summary>
    public sealed class Address
    {
        public readonly Uri Url;
        internal readonly string Token;

        /// <param name="text">
        /// A string from <c>sealegs pair</c>. For this computer: nothing, a station's id, or the URL with no token.
        /// </param>
        /// <param name="refusals">Each moves on to the next of this computer's token files.</param>
        /// <exception cref="FormatException">
        /// It is none of these, or there is no token. The message says which.
        /// </exception>
        internal Address(string text, int refusals)
        {
            string[] parts = (text ?? "").Trim().Split(new[] { '#' }, 2);
            Url = Locate(parts[0]);
            if (parts.Length == 2) Token = parts[1];
            // This computer's token opens everything, so it never goes to another.
            else if (Url.IsLoopback) Token = LocalToken(refusals);
            else throw new FormatException("Another computer needs the whole string from `sealegs pair`");
            if (Token.Length == 0 || Array.Exists(Token.ToCharArray(), each => each < '!' || each > '~'))
                throw new FormatException("The token must be ASCII with no spaces");
        }

        /// <summary>The socket that an address names, without its token.</summary>
        /// <exception cref="FormatException">The text is not an address.</exception>
        public static Uri Locate(string text)
        {
            text = (text ?? "").Split('#')[0].Trim();
            if (Array.TrueForAll(text.ToCharArray(), each => char.IsLetterOrDigit(each) || each == '-' || each == '_'))
                text = $"ws://127.0.0.1:8765/v1/stations/{(text == "" ? "default" : text)}/live";
            if (!Uri.TryCreate(text, UriKind.Absolute, out Uri url) || (url.Scheme != "ws" && url.Scheme != "wss"))
                throw new FormatException("The address must be empty, a station's id, or a string from `sealegs pair`");
            // Windows tries IPv6 first for this name, which costs two seconds, and Mono may fail on it.
            return url.Host == "localhost" && url.Scheme == "ws" ? new UriBuilder(url) { Host = "127.0.0.1" }.Uri : url;
        }

        static string LocalToken(int refusals)
        {
            string token = Environment.GetEnvironmentVariable("SEALEGS_TOKEN");
            if (!string.IsNullOrEmpty(token)) return token;
            string folder = UserDataFolder(), packages = Path.Combine(folder, "Packages");
            var paths = new List<string> { Path.Combine(folder, "sealegs", "token") };
            // Windows diverts what a Python from the Microsoft Store writes there into a folder of that Python's own.
            if (Directory.Exists(packages))
                foreach (string python in Directory.GetDirectories(packages, "PythonSoftwareFoundation.Python*"))
                    paths.Add(Path.Combine(python, "LocalCache", "Local", "sealegs", "token"));
            List<string> found = paths.FindAll(File.Exists);
            if (found.Count > 0) return File.ReadAllText(found[refusals % found.Count]).Trim();
            throw new FormatException($"No token at {paths[0]}: run `sealegs serve` here, or use `sealegs pair`");
        }

        // The same choice as platformdirs, by which the service places the file.
        static string UserDataFolder()
        {
            bool windows = Path.DirectorySeparatorChar == '\\';
            string variable = windows ? "WIN_PD_OVERRIDE_LOCAL_APPDATA" : "XDG_DATA_HOME";
            string chosen = Environment.GetEnvironmentVariable(variable);
            if (Path.IsPathRooted(chosen)) return chosen;
            if (windows) return Environment.GetFolderPath(Environment.SpecialFolder.LocalApplicationData);
            bool mac = RuntimeInformation.IsOSPlatform(OSPlatform.OSX);
            string home = Environment.GetEnvironmentVariable("HOME") ?? "";
            return Path.Combine(home, mac ? "Library/Application Support" : ".local/share");
        }
    }
}
