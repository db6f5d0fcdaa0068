using UnityEngine;

namespace Sealegs
{
    /// <summary>
    /// Text and a fixation cross, two metres ahead. They stand still in the rig, because a point that moves with
    /// the head gives the eyes nothing to hold. TextMesh needs no canvas, package or asset.
    /// </summary>
    sealed class PromptPanel
    {
        const float DistanceM = 2, OutOfViewDeg = 50, LetterM = 0.013f;
#if UNITY_2022_2_OR_NEWER
        const string FontName = "LegacyRuntime.ttf";
#else
        const string FontName = "Arial.ttf";
#endif

        GameObject _root;
        TextMesh _cross, _words, _shadow;
        string _shown;

        /// <summary>Call on every frame. Null text hides the panel.</summary>
        /// <param name="small">Keeps it low and out of the way of play.</param>
        public void Show(string text, bool withCross, bool small, Transform head, Transform rig)
        {
            if (text == null)
            {
                if (_root != null && _root.activeSelf) _root.SetActive(false);
                return;
            }
            if (_root == null) Build(); // the first time, or its scene was unloaded
            float offDeg = Vector3.Angle(Level(head.forward), Level(_root.transform.position - head.position));
            if (!_root.activeSelf || offDeg > OutOfViewDeg) Place(head, rig);
            if (_cross.gameObject.activeSelf != withCross) _cross.gameObject.SetActive(withCross);
            if (ReferenceEquals(text, _shown)) return;
            _words.text = _shadow.text = _shown = text;
            _words.characterSize = _shadow.characterSize = small ? 0.6f * LetterM : LetterM;
            _words.transform.localPosition = new Vector3(0, small ? -0.5f : -0.12f, 0);
            _shadow.transform.localPosition = _words.transform.localPosition + new Vector3(0.005f, -0.005f, 0);
        }

        public void Destroy()
        {
            if (_root != null) Object.Destroy(_root);
            _root = null;
        }

        static Vector3 Level(Vector3 direction) => new Vector3(direction.x, 0, direction.z);

        void Place(Transform head, Transform rig)
        {
            Quaternion facing = Quaternion.Euler(0, head.rotation.eulerAngles.y, 0);
            _root.transform.SetParent(rig, false);
            _root.transform.SetPositionAndRotation(head.position + facing * new Vector3(0, 0, DistanceM), facing);
            _root.SetActive(true);
        }

        void Build()
        {
            _root = new GameObject("Sealegs prompt");
            _root.SetActive(false);
            _shown = null;
            _cross = Label("Cross", TextAnchor.MiddleCenter, new Color(1, 0.5f, 0), 2);
            _cross.text = "+";
            _cross.fontSize *= 2;
            // The dark copy keeps white words readable against a bright scene.
            _shadow = Label("Shadow", TextAnchor.UpperCenter, new Color(0, 0, 0), 1);
            _words = Label("Words", TextAnchor.UpperCenter, new Color(1, 1, 1), 2);
        }

        TextMesh Label(string name, TextAnchor anchor, Color color, int order)
        {
            var label = new GameObject(name).AddComponent<TextMesh>();
            label.transform.SetParent(_root.transform, false);
            label.font = Resources.GetBuiltinResource<Font>(FontName);
            (label.fontSize, label.characterSize, label.richText) = (64, LetterM, false);
            (label.anchor, label.alignment, label.color) = (anchor, TextAlignment.Center, color);
            var renderer = label.GetComponent<MeshRenderer>();
            renderer.sharedMaterial = label.font.material;
            renderer.sortingOrder = 30000 + order;
            return label;
        }
    }
}
