#if SEALEGS_XRI_VIGNETTE
using UnityEngine;
#if SEALEGS_XRI_3
using UnityEngine.XR.Interaction.Toolkit.Locomotion.Comfort;
#else
using UnityEngine.XR.Interaction.Toolkit;
#endif

namespace Sealegs
{
    /// <summary>
    /// One more provider for the rig's tunneling vignette, if it has one. The narrowest provider wins.
    /// </summary>
    sealed class VignetteDriver : ITunnelingVignetteProvider
    {
        const float Faintest = 0.01f;
        const float Narrowest = 0.7f; // the toolkit's own default aperture

        readonly TunnelingVignetteController _controller;
        bool _showing;

        public VignetteDriver(Transform rig) =>
            _controller = rig.GetComponentInChildren<TunnelingVignetteController>(true);

        public VignetteParameters vignetteParameters { get; } = new VignetteParameters();

        public void Show(float vignette)
        {
            if (_controller == null) return;
            bool showing = vignette >= Faintest;
            // The toolkit eases out at a rate of 1 minus the aperture, so an aperture of 1 would leave it stuck.
            if (showing) vignetteParameters.apertureSize = Mathf.Max(Narrowest, 1 - vignette);
            if (showing && !_showing) _controller.BeginTunnelingVignette(this);
            if (!showing && _showing) _controller.EndTunnelingVignette(this);
            _showing = showing;
        }
    }
}
#endif
