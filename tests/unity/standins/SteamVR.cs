namespace Valve.VR
{
    public enum SteamVR_Input_Sources { Any, LeftHand, RightHand, Head }

    public abstract class SteamVR_Action
    {
        public bool Bound = true;
        public bool GetActive(SteamVR_Input_Sources source) => Bound;
    }

    public class SteamVR_Action_Boolean : SteamVR_Action
    {
        public bool Value;
        public bool GetState(SteamVR_Input_Sources source) => Value;
    }

    public class SteamVR_Action_Single : SteamVR_Action
    {
        public float Value;
        public float GetAxis(SteamVR_Input_Sources source) => Value;
    }

    public class SteamVR_Action_Vector2 : SteamVR_Action
    {
        public float Value;
        public UnityEngine.Vector2 GetAxis(SteamVR_Input_Sources source) => new UnityEngine.Vector2 { x = Value };
    }
}
