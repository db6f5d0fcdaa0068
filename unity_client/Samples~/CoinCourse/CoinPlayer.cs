using UnityEngine;
using UnityEngine.XR;
#if !ENABLE_LEGACY_INPUT_MANAGER
using Keyboard = UnityEngine.InputSystem.Keyboard;
using Mouse = UnityEngine.InputSystem.Mouse;
#endif

namespace Sealegs.Samples
{
    /// <summary>
    /// A game's own mover, eased by two multiplications. W, A, S and D walk and the mouse turns; in a headset,
    /// the left stick walks and the right one turns.
    /// </summary>
    public sealed class CoinPlayer : MonoBehaviour
    {
        public float speed = 2, turnSpeed = 60;

        SealegsComfort _comfort;

        /// <summary>Makes a rig around the main camera, and returns the camera.</summary>
        public static Transform Build()
        {
            var rig = new GameObject("Player");
            Camera camera = Camera.main != null ? Camera.main : new GameObject("Camera").AddComponent<Camera>();
            Transform head = camera.transform;
            head.SetParent(rig.transform, false);
            head.SetPositionAndRotation(new Vector3(0, 1.7f, 0), Quaternion.identity);
            var comfort = rig.AddComponent<SealegsComfort>();
            comfort.head = head;
            rig.AddComponent<CoinPlayer>()._comfort = comfort;
            return head;
        }

        void Update()
        {
            Transform head = _comfort.head;
            InputDevice headset = InputDevices.GetDeviceAtXRNode(XRNode.Head);
            if (headset.TryGetFeatureValue(CommonUsages.centerEyePosition, out Vector3 position))
                head.localPosition = position;
            if (headset.TryGetFeatureValue(CommonUsages.centerEyeRotation, out Quaternion rotation))
                head.localRotation = rotation;

            ReadDesk(out Vector3 walk, out float turnDeg);
            Vector2 left = Stick(XRNode.LeftHand);
            walk = Vector3.ClampMagnitude(walk + new Vector3(left.x, 0, left.y), 1);
            turnDeg += Stick(XRNode.RightHand).x * turnSpeed * Time.deltaTime;

            Quaternion facing = Quaternion.Euler(0, head.rotation.eulerAngles.y, 0);
            transform.position += facing * walk * (speed * _comfort.Speed * Time.deltaTime);
            transform.RotateAround(head.position, Vector3.up, turnDeg * _comfort.Turn);
        }

        static Vector2 Stick(XRNode hand) =>
            InputDevices.GetDeviceAtXRNode(hand).TryGetFeatureValue(CommonUsages.primary2DAxis, out Vector2 axis)
                ? axis : default;

        static float Axis(bool less, bool more) => (more ? 1 : 0) - (less ? 1 : 0);

        static void ReadDesk(out Vector3 walk, out float turnDeg)
        {
#if ENABLE_LEGACY_INPUT_MANAGER
            walk = new Vector3(
                Axis(Input.GetKey(KeyCode.A), Input.GetKey(KeyCode.D)), 0,
                Axis(Input.GetKey(KeyCode.S), Input.GetKey(KeyCode.W)));
            turnDeg = 2 * Input.GetAxis("Mouse X");
#else
            Keyboard keys = Keyboard.current;
            walk = keys == null ? Vector3.zero : new Vector3(
                Axis(keys.aKey.isPressed, keys.dKey.isPressed), 0, Axis(keys.sKey.isPressed, keys.wKey.isPressed));
            turnDeg = Mouse.current == null ? 0 : 0.2f * Mouse.current.delta.ReadValue().x;
#endif
        }
    }
}
