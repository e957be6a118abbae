/* Which of several equally fast launches to take. Hundreds often tie, and a fixed order makes two
 * searches agree where the clock would not. */
#pragma once

#include "core/types/space.h"

/* Lower is better. The default comes first. Then come the points that keep its settings apart from
 * the shape of the launch, and among those the plainest shapes, such as 256 threads on a covering
 * grid: they tend to carry over to other volumes and cards. */
int preference_of(const struct space *space, size_t point, size_t default_point);
