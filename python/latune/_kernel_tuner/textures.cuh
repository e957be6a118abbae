// Texture references, which CUDA 12 dropped. Each becomes a struct that has its texels and its
// modes, and tex2D addresses and filters as the hardware does. Knobs are macros, so every name here
// has a prefix.
#ifdef __CUDACC__
#define LATUNE_DEVICE __device__
#define LATUNE_FETCH(latune_at) __ldg(latune_at)
#else
#include <math.h>
#define LATUNE_DEVICE
#define LATUNE_FETCH(latune_at) (*(latune_at))
#endif

enum { latune_clamp, latune_border, latune_wrap, latune_mirror };

// Gives -1 for the border.
static inline LATUNE_DEVICE int latune_address(int latune_at, int latune_size, int latune_mode) {
  if (latune_at >= 0 && latune_at < latune_size) return latune_at;
  if (latune_mode == latune_border) return -1;
  if (latune_mode == latune_clamp) return latune_at < 0 ? 0 : latune_size - 1;
  const int latune_period = latune_mode == latune_wrap ? latune_size : 2 * latune_size;
  latune_at = (latune_at % latune_period + latune_period) % latune_period;
  return latune_at < latune_size ? latune_at : latune_period - 1 - latune_at;
}

template <class latune_texture>
static inline LATUNE_DEVICE typename latune_texture::latune_texel latune_read(int latune_x,
                                                                              int latune_y) {
  latune_x = latune_address(latune_x, latune_texture::latune_width, latune_texture::latune_mode_x);
  latune_y = latune_address(latune_y, latune_texture::latune_height, latune_texture::latune_mode_y);
  if (latune_x < 0 || latune_y < 0) return 0;
  return LATUNE_FETCH(latune_texture::latune_texels() + latune_y * latune_texture::latune_width +
                      latune_x);
}

// The hardware's weights have 8 bits after the point.
static inline LATUNE_DEVICE float latune_blend(float latune_low, float latune_high,
                                               float latune_at) {
  const float latune_weight = rintf(256 * (latune_at - floorf(latune_at))) / 256;
  return (1 - latune_weight) * latune_low + latune_weight * latune_high;
}

template <class latune_texture>
static inline LATUNE_DEVICE typename latune_texture::latune_texel latune_sample(float latune_x,
                                                                                float latune_y) {
  if (latune_texture::latune_is_normalized)
    latune_x *= (int)latune_texture::latune_width, latune_y *= (int)latune_texture::latune_height;
  if (latune_texture::latune_is_linear) latune_x -= 0.5f, latune_y -= 0.5f;
  const int latune_i = (int)floorf(latune_x), latune_j = (int)floorf(latune_y);
  if (!latune_texture::latune_is_linear) return latune_read<latune_texture>(latune_i, latune_j);
  return latune_blend(latune_blend(latune_read<latune_texture>(latune_i, latune_j),
                                   latune_read<latune_texture>(latune_i + 1, latune_j), latune_x),
                      latune_blend(latune_read<latune_texture>(latune_i, latune_j + 1),
                                   latune_read<latune_texture>(latune_i + 1, latune_j + 1),
                                   latune_x),
                      latune_y);
}

#define LATUNE_TEXTURE(name, type, width, height, mode_x, mode_y, is_linear, is_normalized)        \
  LATUNE_DEVICE type latune_texels_of_##name[width * height];                                      \
  struct name {                                                                                    \
    typedef type latune_texel;                                                                     \
    static constexpr int latune_width = width, latune_height = height;                             \
    static constexpr int latune_mode_x = mode_x, latune_mode_y = mode_y;                           \
    static constexpr bool latune_is_linear = is_linear, latune_is_normalized = is_normalized;      \
    static LATUNE_DEVICE const type *latune_texels() { return latune_texels_of_##name; }           \
  }
#define tex2D(name, x, y) latune_sample<name>(x, y)
