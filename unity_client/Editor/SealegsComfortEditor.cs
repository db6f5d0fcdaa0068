using System;
using UnityEditor;
using UnityEngine;
using static UnityEditor.EditorGUILayout;

namespace Sealegs
{
    /// <summary>Shows mistakes in the set-up, and while playing, the connection and each sensor's health.</summary>
    [CustomEditor(typeof(SealegsComfort))]
    public sealed class SealegsComfortEditor : Editor
    {
        public override bool RequiresConstantRepaint() => Application.isPlaying;

        public override void OnInspectorGUI()
        {
            var comfort = (SealegsComfort)target;
            DrawDefaultInspector();
            CheckSetUp(comfort.address);
            if (comfort.Client == null) return;
            if (comfort.Status != null) ShowStatus(comfort, comfort.Status);
            else HelpBox(comfort.Client.Problem ?? "Connecting", MessageType.Warning);
        }

        static void CheckSetUp(string address)
        {
            bool android = EditorUserBuildSettings.activeBuildTarget == BuildTarget.Android;
            try
            {
                if (Address.Locate(address).IsLoopback && android)
                    HelpBox("A standalone headset needs the string from `sealegs pair`.", MessageType.Info);
            }
            catch (FormatException error)
            {
                HelpBox(error.Message, MessageType.Error);
            }
            if (!android || PlayerSettings.Android.forceInternetPermission) return;
            HelpBox("An Android build needs Internet Access set to Require.", MessageType.Warning);
            if (GUILayout.Button("Require internet access")) PlayerSettings.Android.forceInternetPermission = true;
        }

        static void ShowStatus(SealegsComfort comfort, Status status)
        {
            LabelField("Connected", $"{status.State} {status.Progress:P0} {status.Reason}");
            LabelField("Headset", comfort.Client.Worn switch { true => "on", false => "off", _ => "unknown" });
            foreach (SignalHealth signal in status.Signals)
            {
                string rate = signal.RateHz == null ? "" : $"{signal.RateHz:F0} Hz";
                LabelField(signal.Name, $"{(signal.Ok ? "ok" : "down")} {rate} {signal.Reason}");
            }
            LabelField("Sway", status.Score == null ? "no score"
                : $"{status.Score:F2} of {status.Threshold:F2}, {status.Level}");
            LabelField("Estimate", status.Fms == null ? "none"
                : $"{status.Fms:F0} of 20 ({status.FmsLow:F0} to {status.FmsHigh:F0})");
            LabelField("Comfort", $"speed {comfort.Speed:F2}, turn {comfort.Turn:F2}, vignette {comfort.Vignette:F2}");
            LabelField("Why", status.Why ?? "");
            if (comfort.Client.Refusal != null)
                HelpBox("Last refused: " + comfort.Client.Refusal, MessageType.Warning);
            if (GUILayout.Button("Skip calibration")) comfort.SkipCalibration();
            if (GUILayout.Button("Ask for a rating")) comfort.AskForRating();
        }
    }
}
