using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Sealegs.Samples
{
    /// <summary>
    /// Builds a winding course of coins from primitives. Put it on an empty object in a new scene, and play.
    /// </summary>
    public sealed class CoinCourse : MonoBehaviour
    {
        const float RadiusM = 14, ReachM = 0.9f;
        static readonly Color Grass = new Color(0.3f, 0.5f, 0.3f), Gold = new Color(1, 0.8f, 0.1f);

        [Tooltip("Your own player's camera, such as a SteamVR rig's. Empty builds a player.")]
        public Transform head;
        [Min(1)] public int coinCount = 24;

        readonly List<GameObject> _coins = new List<GameObject>();
        SealegsComfort _comfort;

        public int Collected { get; private set; }

        void Start()
        {
            Shape(PrimitiveType.Cube, new Vector3(RadiusM, -0.05f, 0), new Vector3(60, 0.1f, 60), Grass);
            for (int index = 1; index <= coinCount; index++)
            {
                float angle = 2 * Mathf.PI * index / (coinCount + 1);
                var outward = new Vector3(-Mathf.Cos(angle), 0, Mathf.Sin(angle));
                Vector3 place = new Vector3(RadiusM, 1.2f, 0) + outward * (RadiusM + 3 * Mathf.Sin(5 * angle));
                _coins.Add(Shape(PrimitiveType.Sphere, place, new Vector3(0.4f, 0.4f, 0.06f), Gold));
                // Pillars close to the path give the optic flow that makes motion felt.
                Shape(PrimitiveType.Cube, place + outward * 2, new Vector3(0.5f, 5, 0.5f), new Color(0.6f, 0.6f, 0.7f));
                Shape(PrimitiveType.Cube, place - outward * 2, new Vector3(0.5f, 3, 0.5f), new Color(0.7f, 0.5f, 0.4f));
            }
            if (head == null) head = CoinPlayer.Build();
            _comfort = head.GetComponentInParent<SealegsComfort>();
        }

        void Update()
        {
            foreach (GameObject coin in _coins)
            {
                if (!coin.activeSelf) continue;
                coin.transform.rotation = Quaternion.Euler(0, 120 * Time.time, 0);
                Vector3 away = coin.transform.position - head.position;
                if (away.x * away.x + away.z * away.z > ReachM * ReachM) continue;
                coin.SetActive(false);
                Collected++;
                if (_comfort != null) _comfort.Mark($"Coin {Collected}");
            }
            if (_coins.TrueForAll(coin => !coin.activeSelf)) _coins.ForEach(coin => coin.SetActive(true));
        }

        GameObject Shape(PrimitiveType type, Vector3 place, Vector3 size, Color color)
        {
            GameObject shape = GameObject.CreatePrimitive(type);
            shape.transform.SetParent(transform, false);
            shape.transform.localPosition = place;
            shape.transform.localScale = size;
            Material paint = shape.GetComponent<MeshRenderer>().material;
            RenderPipelineAsset pipeline = GraphicsSettings.currentRenderPipeline;
            // A primitive's own shader is the built-in pipeline's, which any other draws magenta. A build may have
            // left out the pipeline's default too, but it keeps the one for sprites.
            if (pipeline != null)
                paint.shader = pipeline.defaultShader != null ? pipeline.defaultShader : Shader.Find("Sprites/Default");
            paint.color = color;
            return shape;
        }
    }
}
