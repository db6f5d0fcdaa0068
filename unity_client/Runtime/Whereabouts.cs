using UnityEngine;
using UnityEngine.SceneManagement;

namespace Sealegs
{
    /// <summary>
    /// Sets the labels game, version, scene and zone. Each is set only when it changes, so that a value which the
    /// game gives instead stands until then.
    /// </summary>
    sealed class Whereabouts
    {
        public readonly Labels Labels = new Labels();

        bool _begun;
        Scene _scene;
        SealegsZone _zone;
        string _zoneValue;

        public void NoteScene()
        {
            Scene active = SceneManager.GetActiveScene();
            if (!_begun)
            {
                Labels.Set("game", Application.productName);
                Labels.Set("version", Application.version);
            }
            if (!_begun || active != _scene) Labels.Set("scene", active.name);
            (_begun, _scene) = (true, active);
        }

        public void NoteZone(Transform head)
        {
            _zone = head == null ? null : SealegsZone.At(head.position, _zone);
            string value = _zone?.Value;
            if (value != _zoneValue) Labels.Set("zone", _zoneValue = value);
        }
    }
}
