/* Measures the energy of a launch. A card's counter moves only about every 100 ms, so the launch is
 * repeated without a pause, and the power is taken between two moments at which the counter moves.
 */
#pragma once

#include "core/types/energy.h"
#include "tuner/measure/nvml.h"
#include "tuner/measure/timer.h"

/* Fails if something has to happen between the rig's launches, since the meter would count it.
 */
latune_status meter_check(const struct timer *timer, const struct rig *rig);

/* Repeats the batch's launch until the card has settled and the counter has then moved `steps` more
 * times, which is at least 2. A counter that stands still is LATUNE_ERROR_UNAVAILABLE. */
latune_status meter_measure(const struct nvml *nvml, struct timer *timer, struct batch batch,
                            int steps, struct energy *energy);
