using UnityEngine;
using UnityEngine.XR;

namespace Sealegs
{
    /// <summary>Reads the headset and the rig.</summary>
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
            if (ReadHead(out Vector3 position, out Quaternion rotation))
                client.AddHead(timeS, Plain(position), Plain(rotation.eulerAngles));

            if (rig == null) return;
            Quaternion facing = rig.rotation;
            Vector3 offset = head == null ? Vector3.zero : Quaternion.Inverse(facing) * (head.position - rig.position);
            var plainFacing = new System.Numerics.Quaternion(facing.x, facing.y, facing.z, facing.w);
            client.AddRig(timeS, Plain(rig.position), plainFacing, Plain(offset));
        }

        // The device's pose, unlike the camera's, holds no locomotion, world scale or camera shake.
        static bool ReadHead(out Vector3 position, out Quaternion rotation)
        {
            InputDevice headset = InputDevices.GetDeviceAtXRNode(XRNode.Head);
            if (headset.TryGetFeatureValue(CommonUsages.centerEyePosition, out position)
                & headset.TryGetFeatureValue(CommonUsages.centerEyeRotation, out rotation))
                return !headset.TryGetFeatureValue(CommonUsages.isTracked, out bool tracked) || tracked;
#if SEALEGS_INPUT_SYSTEM && ENABLE_INPUT_SYSTEM && ENABLE_VR
            // The toolkit's device simulator makes a headset that only the Input System knows.
            var simulated = UnityEngine.InputSystem.InputSystem.GetDevice<UnityEngine.InputSystem.XR.XRHMD>();
            if (simulated != null && simulated.isTracked.isPressed)
            {
                position = simulated.centerEyePosition.ReadValue();
                rotation = simulated.centerEyeRotation.ReadValue();
                return true;
            }
#endif
            return false;
        }

        static System.Numerics.Vector3 Plain(Vector3 value) => new System.Numerics.Vector3(value.x, value.y, value.z);
    }
}
