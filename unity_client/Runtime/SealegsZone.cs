using System.Collections.Generic;
using UnityEngine;

namespace Sealegs
{
    /// <summary>
    /// Sets the label "zone" while the player's head is inside this object's collider. Where zones overlap, the
    /// smallest counts.
    /// </summary>
    [AddComponentMenu("Sealegs/Sealegs Zone")]
    [RequireComponent(typeof(Collider))]
    public sealed class SealegsZone : MonoBehaviour
    {
        const float LeavingM = 0.25f; // so that a head which sways on the border does not flicker the label

        static readonly List<SealegsZone> Enabled = new List<SealegsZone>();

        [Tooltip("The label's value. Empty uses this object's name.")]
        public string zone = "";

        Collider _volume;
        string _objectName;

        internal string Value => string.IsNullOrEmpty(zone) ? _objectName : zone;

        // Trigger events would need a rigidbody, miss the head, and never tell of a volume that is switched off.
        internal static SealegsZone At(Vector3 point, SealegsZone current)
        {
            SealegsZone best = null;
            float least = float.PositiveInfinity;
            foreach (SealegsZone each in Enabled)
            {
                if (each._volume == null || !each._volume.enabled) continue;
                bool isCurrent = ReferenceEquals(each, current);
                float reachM = isCurrent ? LeavingM : 0.001f;
                Bounds bounds = each._volume.bounds;
                float size = bounds.size.x * bounds.size.y * bounds.size.z * (isCurrent ? 0.99f : 1); // it wins a tie
                if (size >= least || bounds.SqrDistance(point) > reachM * reachM) continue;
                if (Vector3.Distance(each._volume.ClosestPoint(point), point) <= reachM) (best, least) = (each, size);
            }
            return best;
        }

        // The editor calls this when the component is added.
        void Reset() => GetComponent<Collider>().isTrigger = true;

        void OnEnable()
        {
            (_volume, _objectName) = (GetComponent<Collider>(), gameObject.name); // reading a name allocates
            Enabled.Add(this);
        }

        void OnDisable() => Enabled.Remove(this);
    }
}
