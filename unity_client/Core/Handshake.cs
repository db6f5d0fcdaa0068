using System;
using System.IO;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Text;
using System.Threading.Tasks;

namespace Sealegs
{
    /// <summary>
    /// Opens a websocket on a connection that the caller owns, and can cut at any moment. Mono's ClientWebSocket
    /// leaves the connection open when a handshake is cancelled, and does not tell why one was refused.
    /// </summary>
    static class Handshake
    {
        const string AcceptSalt = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"; // RFC 6455
        const int LongestAnswer = 16384;

        /// <exception cref="WebSocketException">It was refused. The message completes "The service ...".</exception>
        public static async Task<WebSocket> Open(TcpClient connection, Address address)
        {
            Uri url = address.Url;
            await connection.ConnectAsync(url.DnsSafeHost, url.Port);
            connection.NoDelay = true;
            Stream stream = connection.GetStream();
            if (url.Scheme == "wss")
            {
                var secure = new SslStream(stream);
                await secure.AuthenticateAsClientAsync(url.DnsSafeHost);
                stream = secure;
            }

            string key = Convert.ToBase64String(Guid.NewGuid().ToByteArray());
            byte[] request = Encoding.ASCII.GetBytes(
                $"GET {url.PathAndQuery} HTTP/1.1\r\nHost: {url.Authority}\r\nAuthorization: Bearer {address.Token}\r\n"
                + "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                + $"Sec-WebSocket-Key: {key}\r\n\r\n");
            await stream.WriteAsync(request, 0, request.Length);

            string answer = await ReadAnswer(stream), code = answer.Length > 12 ? answer.Substring(9, 3) : "";
            using var sha1 = new SHA1Managed();
            string proof = Convert.ToBase64String(sha1.ComputeHash(Encoding.ASCII.GetBytes(key + AcceptSalt)));
            if (code == "101" && answer.Contains(proof))
                return WebSocket.CreateFromStream(stream, false, null, System.Threading.Timeout.InfiniteTimeSpan);
            throw new WebSocketException(code switch
            {
                "400" => "does not know this host name: list it in allowed_hosts",
                "401" => "refused the token: it is wrong or revoked, or for another station",
                "404" => "has no such station",
                _ => $"did not open a websocket (HTTP {code})",
            });
        }

        // A byte at a time, since the first message may follow at once and belongs to the websocket.
        static async Task<string> ReadAnswer(Stream stream)
        {
            var bytes = new byte[LongestAnswer];
            int length = 0;
            while (length < 4 || bytes[length - 1] != '\n' || bytes[length - 3] != '\n')
                if (length == bytes.Length || await stream.ReadAsync(bytes, length++, 1) == 0) throw new IOException();
            return Encoding.ASCII.GetString(bytes, 0, length);
        }
    }
}
