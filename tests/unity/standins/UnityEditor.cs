using System;
using System.Collections.Generic;

namespace UnityEditor
{
    public class Editor
    {
        public UnityEngine.Object target { get; set; }
        public virtual bool RequiresConstantRepaint() => false;
        public virtual void OnInspectorGUI() { }
        public bool DrawDefaultInspector() => false;
    }

    public static class EditorGUILayout
    {
        public static readonly List<string> Lines = new List<string>();
        public static void HelpBox(string message, MessageType type) => Lines.Add($"{type}: {message}");
        public static void LabelField(string label, string text) => Lines.Add($"{label}: {text}");
    }

    public static class EditorUserBuildSettings { public static BuildTarget activeBuildTarget; }
    public static class PlayerSettings { public static class Android { public static bool forceInternetPermission; } }
    public sealed class CustomEditor : Attribute { public CustomEditor(Type inspectedType) { } }
    public enum BuildTarget { StandaloneWindows64, Android }
    public enum MessageType { Info, Warning, Error }
}
