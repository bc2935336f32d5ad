/* What the nodes need of libm, which firmware may lack. */
#ifndef TW_NODES_NUMERIC_H
#define TW_NODES_NUMERIC_H

#include <tickwood/value.h>

#define TW_INFINITY __builtin_inf()

static inline double tw_abs(double x) {
    return __builtin_fabs(x);
}

/* The natural logarithm of a finite number above zero, within a few units in the last place. */
static inline double tw_log(double x) {
    enum { FRACTION_BITS = 52, BIAS = 1023, SUBNORMAL_SHIFT = 54 };
    static const double terms[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                   1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    static const double ln_2 = 0.693147180559945309417;
    static const double root_2 = 1.41421356237309504880;
    bool is_subnormal = x < 0x1p-1022;
    tw_value bits = tw_real(is_subnormal ? x * 0x1p54 : x);
    int exponent = (int)(bits.as.integer >> FRACTION_BITS) - BIAS;
    exponent -= is_subnormal ? SUBNORMAL_SHIFT : 0;
    bits.as.integer &= (INT64_C(1) << FRACTION_BITS) - 1;
    bits.as.integer |= (int64_t)BIAS << FRACTION_BITS;
    double fraction = bits.as.real;
    if (fraction > root_2) {
        fraction /= 2;
        exponent++;
    }
    /* ln f = 2 atanh z, whose series is short since |z| < 0.172. */
    double z = (fraction - 1) / (fraction + 1);
    double series = 0;
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
        series = series * (z * z) + terms[i];
    return exponent * ln_2 + 2 * z * series;
}

#endif
