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
