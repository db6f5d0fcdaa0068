using System;
using System.Globalization;

namespace Sealegs
{
    /// <summary>The words that the player sees. Edit them to translate; {0} stands for the number.</summary>
    [Serializable]
    public sealed class PromptTexts
    {
        public string calibrating =
            "Stand still and look at the cross: {0}%\nHold the trigger to skip";
        public string unmonitored = "You are not monitored yet.\nCalibration goes on while you play.";
        public string rating =
            "How sick do you feel?\n<  {0}  >\n0 is not at all, 20 is very sick\nStick to change, trigger to confirm";

        [NonSerialized] string _template, _text;
        [NonSerialized] int _number;

        /// <summary>What to show now, or null. A new string is made only when it changes.</summary>
        public string For(SealegsClient client)
        {
            if (client.Calibration.Holding) return Fill(calibrating, (int)(100 * client.Status.Progress.Value));
            if (client.Rating.Open) return Fill(rating, client.Rating.Value);
            return client.Calibration.ShowsUnmonitored ? unmonitored : null;
        }

        string Fill(string template, int number)
        {
            if (template != _template || number != _number)
                _text = template?.Replace("{0}", number.ToString(CultureInfo.InvariantCulture));
            (_template, _number) = (template, number);
            return _text;
        }
    }
}
