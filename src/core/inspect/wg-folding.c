/* Compiles the loops of wg-folding.def for both types. */
#include "inspect/wg-folding.h"

#include <math.h>

#include "base/wg-simd.h"

/* Elements that the search for extremes takes at a time. */
#define STEP 4

#define Real float
#define NAME(name) name##_floats
#include "inspect/wg-folding.def"

#define Real double
#define NAME(name) name##_doubles
#include "inspect/wg-folding.def"
