using System;
using System.Diagnostics;
using System.IO;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Authentication;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Sealegs
{
    /// <summary>Keeps a websocket open, on pool threads alone, until it is closed.</summary>
    sealed class Link
    {
        public const double StaleS = 3; // the service sends a status at least once a second
        const int ConnectMs = 5000, SendEveryMs = 100, CloseMs = 500, FirstRetryMs = 250, LongestRetryMs = 4000;
        const int LargestMessage = 1 << 20;

        public readonly Inbox Inbox = new Inbox();
        public readonly Outbox Outbox;
        public readonly Task Finished;
        /// <summary>Why there is no connection; null while there is one, and before the first try ends.</summary>
        public volatile string Problem;

        readonly CancellationTokenSource _stop = new CancellationTokenSource();
        volatile bool _closing;
        int _retryMs = FirstRetryMs, _refusals;

        public Link(string address, Labels labels)
        {
            Outbox = new Outbox(labels);
            // Task.Run leaves Unity's synchronization context, which would resume every await on the main thread.
            Finished = Task.Run(() => Run(address));
        }

        public static double NowS => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        /// <summary>Returns at once. What is queued gets half a second to leave, and then the socket is cut.</summary>
        public void Close()
        {
            _closing = true;
            _stop.CancelAfter(CloseMs);
        }

        async Task Run(string address)
        {
            while (!_closing)
            {
                // The address is read on each try, because the service makes its token file when it first starts.
                try { Problem = await Visit(new Address(address, _refusals)); }
                catch (Exception error) { Problem = error.Message; }
                Inbox.Disconnected();
                await Task.WhenAny(Task.Delay(_retryMs, _stop.Token)); // WhenAny does not throw on cancellation
                _retryMs = Math.Min(2 * _retryMs, LongestRetryMs);
            }
        }

        /// <summary>One connection from start to end. Returns why it ended.</summary>
        async Task<string> Visit(Address address)
        {
            bool six = address.Url.HostNameType == UriHostNameType.IPv6;
            using var connection = new TcpClient(six ? AddressFamily.InterNetworkV6 : AddressFamily.InterNetwork);
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(_stop.Token);
            limit.Token.Register(connection.Dispose); // this ends every wait below
            limit.CancelAfter(ConnectMs);
            string end;
            try
            {
                using WebSocket socket = await Handshake.Open(connection, address);
                end = await Talk(socket, limit);
            }
            catch (Exception) when (limit.IsCancellationRequested) { end = "does not answer"; }
            catch (WebSocketException refusal) { (end, _refusals) = (refusal.Message, _refusals + 1); }
            catch (AuthenticationException) { end = "has no certificate that this device trusts"; }
            catch (Exception error) when (error is SocketException || error is IOException)
            {
                end = "cannot be reached: is `sealegs serve` running?";
            }
            return $"The service at {address.Url.Authority} {end}";
        }

        async Task<string> Talk(WebSocket socket, CancellationTokenSource limit)
        {
            Outbox.Reconnected();
            Task receiving = Receive(socket, limit), sending = Send(socket, limit.Token);
            await Task.WhenAny(receiving, sending);
            // Cutting the connection before the service has answered the close could lose the last messages.
            if (_closing) await Task.WhenAny(receiving);
            string farewell = socket.CloseStatusDescription;
            string end = limit.IsCancellationRequested ? "has stopped answering"
                : string.IsNullOrEmpty(farewell) ? "has gone" : $"closed the connection: {farewell}";
            limit.Cancel();
            try { await Task.WhenAll(receiving, sending); }
            catch (Exception) { } // each runtime has its own exception for a connection that was cut
            return end;
        }

        async Task Receive(WebSocket socket, CancellationTokenSource limit)
        {
            var buffer = new byte[4096];
            int length = 0;
            while (length < LargestMessage)
            {
                if (length == buffer.Length) Array.Resize(ref buffer, 2 * length);
                var room = new ArraySegment<byte>(buffer, length, buffer.Length - length);
                WebSocketReceiveResult part = await socket.ReceiveAsync(room, limit.Token);
                if (part.MessageType == WebSocketMessageType.Close) return;
                length += part.Count;
                if (!part.EndOfMessage) continue;
                if (Inbox.Add(Encoding.UTF8.GetString(buffer, 0, length)))
                {
                    limit.CancelAfter(TimeSpan.FromSeconds(StaleS));
                    (Problem, _retryMs) = (null, FirstRetryMs);
                }
                length = 0;
            }
        }

        // The only sender, as a websocket allows one send at a time.
        async Task Send(WebSocket socket, CancellationToken cancel)
        {
            while (true)
            {
                bool last = _closing;
                foreach (ArraySegment<byte> message in Outbox.Drain())
                    await socket.SendAsync(message, WebSocketMessageType.Text, true, cancel);
                if (last) break;
                await Task.Delay(SendEveryMs, cancel);
            }
            await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", cancel);
        }
    }
}
