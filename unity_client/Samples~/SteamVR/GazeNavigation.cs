using UnityEngine;
using Valve.VR;

namespace Sealegs.Samples
{
    /// <summary>
    /// The navigation of Wang et al. 2019: the trigger sets the speed, up to 2 m/s, in the direction of gaze.
    /// Put it on the SteamVR Player or [CameraRig].
    /// </summary>
    [RequireComponent(typeof(SealegsComfort))]
    public sealed class GazeNavigation : MonoBehaviour
    {
        [Tooltip("How far the trigger is pulled. The example bindings call it Squeeze.")]
        public SteamVR_Action_Single throttle;
        [Tooltip("Optional: a stick or trackpad, to change the rating.")]
        public SteamVR_Action_Vector2 stick;
        [Tooltip("Optional: held on both hands, it answers the question. Bind it to a click of the stick.")]
        public SteamVR_Action_Boolean answer;
        [Tooltip("Optional: the example bindings call it HeadsetOnHead.")]
        public SteamVR_Action_Boolean headsetOnHead;
        [Min(0)] public float topSpeed = 2;

        SealegsComfort _comfort;

        void OnEnable() => _comfort = GetComponent<SealegsComfort>();

        void OnDisable() => _comfort.WornOverride = null;

        void Update()
        {
            const SteamVR_Input_Sources hands = SteamVR_Input_Sources.Any, head = SteamVR_Input_Sources.Head;
            float pull = Bound(throttle, hands) ? throttle.GetAxis(hands) : 0;
            // The SteamVR plugin keeps the controllers from Unity's XR input, so the prompts are answered from here.
            bool answering = Answers(SteamVR_Input_Sources.LeftHand) && Answers(SteamVR_Input_Sources.RightHand);
            _comfort.SetPromptInput(Bound(stick, hands) ? stick.GetAxis(hands).x : 0, pull > 0.8f, answering);
            _comfort.WornOverride = Bound(headsetOnHead, head) ? headsetOnHead.GetState(head) : (bool?)null;

            Transform eyes = _comfort.head != null ? _comfort.head : Camera.main != null ? Camera.main.transform : null;
            if (eyes == null) return;
            Vector3 gaze = Quaternion.Euler(0, eyes.rotation.eulerAngles.y, 0) * Vector3.forward;
            transform.position += gaze * (pull * topSpeed * _comfort.Speed * Time.deltaTime);
        }

        bool Answers(SteamVR_Input_Sources hand) => Bound(answer, hand) && answer.GetState(hand);

        static bool Bound(SteamVR_Action action, SteamVR_Input_Sources source) =>
            action != null && action.GetActive(source);
    }
}
