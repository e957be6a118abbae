#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_ax(struct element *e) { e->x = scaled(e->a.re, e->x); }
