//! The functions of math.h, from `std` or from `libm`.

/// Whether they are there. If not, a program that uses one is refused before it runs.
pub const AVAILABLE: bool = cfg!(any(feature = "std", feature = "libm"));

macro_rules! functions {
    ($($name:ident($($arg:ident),*) = $std:path;)*) => {$(
        #[doc = concat!("C's `", stringify!($name), "`.")]
        #[inline]
        pub fn $name($($arg: f64),*) -> f64 {
            core::cfg_select! {
                feature = "std" => { $std($($arg),*) }
                feature = "libm" => { libm::$name($($arg),*) }
                _ => { unreachable!("{:?} was refused: math is not available", ($($arg,)*)) }
            }
        }
    )*};
}

functions! {
    sqrt(a) = f64::sqrt;
    fabs(a) = f64::abs;
    floor(a) = f64::floor;
    ceil(a) = f64::ceil;
    trunc(a) = f64::trunc;
    round(a) = f64::round;
    cbrt(a) = f64::cbrt;
    exp(a) = f64::exp;
    exp2(a) = f64::exp2;
    expm1(a) = f64::exp_m1;
    log(a) = f64::ln;
    log2(a) = f64::log2;
    log10(a) = f64::log10;
    log1p(a) = f64::ln_1p;
    sin(a) = f64::sin;
    cos(a) = f64::cos;
    tan(a) = f64::tan;
    asin(a) = f64::asin;
    acos(a) = f64::acos;
    atan(a) = f64::atan;
    sinh(a) = f64::sinh;
    cosh(a) = f64::cosh;
    tanh(a) = f64::tanh;
    fmod(a, b) = core::ops::Rem::rem;
    pow(a, b) = f64::powf;
    hypot(a, b) = f64::hypot;
    atan2(a, b) = f64::atan2;
    fma(a, b, c) = f64::mul_add;
    asinh(a) = libm::asinh;
    acosh(a) = libm::acosh;
    atanh(a) = libm::atanh;
    erf(a) = libm::erf;
    erfc(a) = libm::erfc;
    lgamma(a) = libm::lgamma;
    tgamma(a) = libm::tgamma;
}

/// C's `fmin`. Unlike `f64::min`, it picks the same one of two zeros in every build.
#[inline]
pub fn fmin(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() { a } else { b }
}

/// C's `fmax`, with the same care.
#[inline]
pub fn fmax(a: f64, b: f64) -> f64 {
    if a > b || b.is_nan() { a } else { b }
}
