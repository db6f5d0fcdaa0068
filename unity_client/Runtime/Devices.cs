using UnityEngine;
using UnityEngine.XR;

namespace Sealegs
{
    /// <summary>Reads the headset, controllers and keyboard.</summary>
    static class Devices
    {
        /// <summary>Null with no headset, or one that cannot tell.</summary>
        public static bool? Worn()
        {
            InputDevice headset = InputDevices.GetDeviceAtXRNode(XRNode.Head);
            return headset.TryGetFeatureValue(CommonUsages.userPresence, out bool present) ? present : (bool?)null;
        }

        public static void Stream(SealegsClient client, double timeS, Transform head, Transform rig)
        {
            // The device's pose, unlike the camera's, holds no locomotion, world scale or camera shake.
            InputDevice headset = InputDevices.GetDeviceAtXRNode(XRNode.Head);
            bool lost = headset.TryGetFeatureValue(CommonUsages.isTracked, out bool tracked) && !tracked;
            if (!lost && headset.TryGetFeatureValue(CommonUsages.centerEyePosition, out Vector3 position)
                && headset.TryGetFeatureValue(CommonUsages.centerEyeRotation, out Quaternion rotation))
                client.AddHead(timeS, Plain(position), Plain(rotation.eulerAngles));

            if (rig == null) return;
            Quaternion facing = rig.rotation;
            Vector3 offset = head == null ? Vector3.zero : Quaternion.Inverse(facing) * (head.position - rig.position);
            var plainFacing = new System.Numerics.Quaternion(facing.x, facing.y, facing.z, facing.w);
            client.AddRig(timeS, Plain(rig.position), plainFacing, Plain(offset));
        }

        /// <summary>Adds either hand's stick and trigger, and the arrow and Enter keys.</summary>
        public static void ReadControls(ref float stick, ref bool pressed)
        {
            ReadHand(XRNode.LeftHand, ref stick, ref pressed);
            ReadHand(XRNode.RightHand, ref stick, ref pressed);
#if ENABLE_LEGACY_INPUT_MANAGER
            stick += (Input.GetKey(KeyCode.RightArrow) ? 1 : 0) - (Input.GetKey(KeyCode.LeftArrow) ? 1 : 0);
            pressed |= Input.GetKey(KeyCode.Return);
#elif SEALEGS_INPUT_SYSTEM
            var keys = UnityEngine.InputSystem.Keyboard.current;
            if (keys == null) return;
            stick += (keys.rightArrowKey.isPressed ? 1 : 0) - (keys.leftArrowKey.isPressed ? 1 : 0);
            pressed |= keys.enterKey.isPressed;
#endif
        }

        static void ReadHand(XRNode node, ref float stick, ref bool pressed)
        {
            InputDevice hand = InputDevices.GetDeviceAtXRNode(node);
            bool hasStick = hand.TryGetFeatureValue(CommonUsages.primary2DAxis, out Vector2 axis);
            if (hasStick && Mathf.Abs(axis.x) > Mathf.Abs(stick)) stick = axis.x;
            pressed |= hand.TryGetFeatureValue(CommonUsages.triggerButton, out bool down) && down;
        }

        static System.Numerics.Vector3 Plain(Vector3 value) => new System.Numerics.Vector3(value.x, value.y, value.z);
    }
}
