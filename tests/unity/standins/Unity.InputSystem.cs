namespace UnityEngine.InputSystem
{
    public sealed class KeyControl
    {
        readonly string _name;
        internal KeyControl(KeyCode code) => _name = code.ToString();
        public bool isPressed => Input.Key == _name;
    }

    public sealed class Keyboard
    {
        public static Keyboard current { get; } = new Keyboard();
        public readonly KeyControl aKey = new(KeyCode.A), dKey = new(KeyCode.D), sKey = new(KeyCode.S), wKey = new(KeyCode.W);
        public readonly KeyControl leftArrowKey = new(KeyCode.LeftArrow), rightArrowKey = new(KeyCode.RightArrow);
        public readonly KeyControl enterKey = new(KeyCode.Return);
    }

    public sealed class DeltaControl { public Vector2 ReadValue() => new Vector2 { x = Input.MouseX }; }

    public sealed class Mouse
    {
        public static Mouse current { get; } = new Mouse();
        public DeltaControl delta { get; } = new DeltaControl();
    }
}

namespace UnityEngine.InputSystem
{
    public class InputControl { }

    public class InputControl<T> : InputControl
    {
        public T Value;
        public T ReadValue() => Value;
    }

    public static class InputSystem
    {
        public static XR.XRHMD Headset;
        public static T GetDevice<T>() where T : class => Headset as T;
    }
}

namespace UnityEngine.InputSystem.Controls
{
    public sealed class ButtonControl : InputControl<bool> { public bool isPressed => Value; }
    public sealed class Vector2Control : InputControl<Vector2> { }
}

namespace UnityEngine.InputSystem.XR
{
    public sealed class XRHMD
    {
        public Controls.ButtonControl isTracked { get; } = new() { Value = true };
        public InputControl<Vector3> centerEyePosition { get; } = new() { Value = new Vector3(0, 1.5f, 0) };
        public InputControl<Quaternion> centerEyeRotation { get; } = new() { Value = Quaternion.Euler(0, 30, 0) };
    }

    /// <summary>With some of the controls of the toolkit's simulated controller.</summary>
    public sealed class XRController
    {
        public static XRController leftHand, rightHand;
        public readonly Controls.Vector2Control primary2DAxis = new();
        public readonly Controls.ButtonControl primary2DAxisClick = new();

        public InputControl TryGetChildControl(string path) => (InputControl)GetType().GetField(path)?.GetValue(this);
    }
}
