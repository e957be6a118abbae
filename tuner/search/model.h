/* A Gaussian process over a discrete space, small enough to update at every step of a search.
 *
 * Two points are alike as far as all their knobs are, and in part as far as each one is. Two values
 * of a knob differ a little by not being the same, more by lying far apart, and more if only one is
 * a power of two, since hardware comes in those. How much each knob matters is learnt from the
 * results. */
#pragma once

#include "tuner/search/search.h"

enum { MAX_OBSERVATIONS = 160, MAX_CANDIDATES = 2048 };

struct model;

/* NULL if memory ran out. */
struct model *model_create(const latune_search *search);
void model_destroy(struct model *model);

/* How promising a point is before any result; 0 at best. */
float model_hint(const struct model *model, size_t point);

/* Forgets the candidates and starts again from these points, whose scores adjust the knobs'
 * weights. */
void model_reset(struct model *model, const size_t *points, size_t count, const double *scores);

/* Adds a point to those observed, of which there may be MAX_OBSERVATIONS. */
void model_observe(struct model *model, size_t point);

/* Takes back all but the first `count` observations. */
void model_retract(struct model *model, size_t count);

/* Adds a point to those that it predicts, unless it is one already or there is no room. */
void model_consider(struct model *model, size_t point);

struct prediction {
  size_t point;
  float mean, deviation;
};

/* Predicts each candidate's score, from a score for each of the first `told` observations. Scores
 * should have mean 0 and variance 1. Returns the number of candidates. */
size_t model_predict(struct model *model, const double *scores, size_t told,
                     const struct prediction **predictions);
