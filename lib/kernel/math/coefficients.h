// Written by fit.py. A polynomial P starts with its constant term.
#pragma once

#if REAL_BITS == 32

/// Add up to ln(2). The first times an exponent is exact.
static constant real ln2Parts[] = {0x1.62e4p-1, 0x1.7f7d1cp-20};

/// Add up to log10(2), likewise.
static constant real log10Of2Parts[] = {0x1.344p-2, 0x1.3509f8p-18};

/// Add up to pi.
static constant real piParts[] = {0x1.921fb6p+1, -0x1.777a5cp-24, -0x1.ee59dap-49};

/// Add up to 2/3.
static constant real twoThirdsParts[] = {0x1.555556p-1, -0x1.555556p-26};

/// e^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1.
static constant real expTerms[] = {0x1.fffff6p-1, 0x1.fffdcp-2, 0x1.555a74p-3, 0x1.573c42p-5,
                                   0x1.0fa6cap-7};

/// 2^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1.
static constant real exp2Terms[] = {0x1.62e42ap-1, 0x1.ebf9b8p-3, 0x1.c6b76p-5, 0x1.3cec5p-7,
                                    0x1.5bb846p-10};

/// 10^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1.
static constant real exp10Terms[] = {0x1.26bb16p+1, 0x1.5350dp+1, 0x1.047442p+1, 0x1.2d831cp+0,
                                     0x1.12bb9ep-1};

/// e^x - 1 = x + x^2 P(x), for |x| <= ln(2)/2.
static constant real expm1Terms[] = {0x1.fffffep-2, 0x1.5554aep-3, 0x1.555676p-5, 0x1.122884p-7,
                                     0x1.6bebd6p-10};

/// 2 atanh(x) = 2x + x^3 P(x^2), for |x| <= 3 - 2 sqrt(2).
static constant real logTerms[] = {0x1.55557ap-1, 0x1.995ed6p-2, 0x1.31e08p-2};

/// The same, as 2x + 2/3 x^3 + x^5 P(x^2).
static constant real wideLogTerms[] = {0x1.999ap-2, 0x1.24527cp-2, 0x1.dfa254p-3};

/// For |x| <= pi/2, sin(x) = x + x^3 P(x^2).
static constant real sinTerms[] = {-0x1.55554cp-3, 0x1.110ed4p-7, -0x1.9f6f1ep-13, 0x1.5da7b4p-19};

/// For |x| <= pi/4, sin(x) = x + x^3 P(x^2).
static constant real nearSinTerms[] = {-0x1.555544p-3, 0x1.1106c4p-7, -0x1.991adep-13};

/// For |x| <= pi/4, cos(x) = 1 + x^2 P(x^2).
static constant real nearCosTerms[] = {-0x1.ffffacp-2, 0x1.553d38p-5, -0x1.64170ep-10};

/// For |x| <= 1/2, asin(x) = x + x^3 P(x^2).
static constant real asinTerms[] = {0x1.5555c8p-3, 0x1.330204p-4, 0x1.747bbap-5, 0x1.8c3e28p-6,
                                    0x1.595c92p-5};

/// For |x| <= tan(pi/8), atan(x) = x + x^3 P(x^2).
static constant real atanTerms[] = {-0x1.555454p-2, 0x1.9924dap-3, -0x1.1c380ap-3, 0x1.49e732p-4};

/// An estimate of cbrt(x), within a factor of sqrt(8) of 1.
static constant real cbrtTerms[] = {0x1.a85b66p-2, 0x1.0e3e08p+0,  -0x1.885204p-1,
                                    0x1.90003cp-2, -0x1.b0c01cp-4, 0x1.7653a8p-7};

/// erfc(x)^(-1/16) = 1 + x P(x) / 16, for x >= 0 until erf(x) rounds to 1.
static constant real erfTerms[] = {0x1.20dd78p+0, 0x1.5a5034p-1,  0x1.30b50cp-3, 0x1.b28e7p-10,
                                   0x1.4c8384p-8, 0x1.c1f5bep-12, 0x1.4c6842p-15};

/// exp(x^2) erfc(x) = P((x - 2) / (x + 2)) / (x + 2), up to x = 11.
static constant real erfcTerms[] = {0x1.058672p+0,  -0x1.5fd39p-1,  0x1.1e2dbp-2,  -0x1.2a7abep-5,
                                    -0x1.603d6p-6,  0x1.a5acd2p-8,  0x1.8d0cfcp-9, -0x1.7ee382p-11,
                                    -0x1.0d3cbp-11, -0x1.35346ap-15};

#else

/// Add up to ln(2). The first times an exponent is exact.
static constant real ln2Parts[] = {0x1.62e42fefa3p-1, 0x1.3de6af278ece6p-42};

/// Add up to log10(2), likewise.
static constant real log10Of2Parts[] = {0x1.34413509f7p-2, 0x1.3fde623e2566bp-43};

/// Add up to pi.
static constant real piParts[] = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53,
                                  -0x1.f1976b7ed8fbcp-109};

/// Add up to 2/3.
static constant real twoThirdsParts[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};

/// e^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1.
static constant real expTerms[] = {0x1p+0,
                                   0x1.000000000000bp-1,
                                   0x1.55555555554bp-3,
                                   0x1.5555555550035p-5,
                                   0x1.111111112fffcp-7,
                                   0x1.6c16c185aa1d5p-10,
                                   0x1.a01a01101c7b8p-13,
                                   0x1.a019967e38b3dp-16,
                                   0x1.71df4ae33983bp-19,
                                   0x1.28b06a5da9b71p-22,
                                   0x1.ad58843a41606p-26};

/// 2^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1.
static constant real exp2Terms[] = {
    0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a5p-3,  0x1.c6b08d7049fe4p-5,  0x1.3b2ab6fb9ffddp-7,
    0x1.5d87fe78ce0b2p-10, 0x1.4309130f1d924p-13, 0x1.ffcbfba770183p-17, 0x1.62bfc6e438d78p-20,
    0x1.b5267f5ab8433p-24, 0x1.e61ca24abd65bp-28, 0x1.e79a9dadf6718p-32};

/// 10^x = 1 + x P(x), for a result within a factor of sqrt(2) of 1.
static constant real exp10Terms[] = {
    0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1,  0x1.0470591de2c26p+1, 0x1.2bd7609fd4dfdp+0,
    0x1.1429ffd1f41fep-1, 0x1.a7ed70a243f8fp-3,  0x1.16e4df62b10c7p-4, 0x1.41165db46bb24p-6,
    0x1.4898b68101d21p-8, 0x1.2f753e3ca008dp-10, 0x1.f99475bcf44f1p-13};

/// e^x - 1 = x + x^2 P(x), for |x| <= ln(2)/2.
static constant real expm1Terms[] = {
    0x1.0000000000005p-1,  0x1.5555555555539p-3, 0x1.55555555521f3p-5,  0x1.1111111119184p-7,
    0x1.6c16c17f1241ap-10, 0x1.a01a01749fb4p-13, 0x1.a019a6c069458p-16, 0x1.71de8887fa853p-19,
    0x1.28a2970333bf7p-22, 0x1.ae6bd516c74p-26};

/// 2 atanh(x) = 2x + x^3 P(x^2), for |x| <= 3 - 2 sqrt(2).
static constant real logTerms[] = {0x1.5555555555592p-1, 0x1.999999997ff1ap-2, 0x1.24924941e1402p-2,
                                   0x1.c71c521465e88p-3, 0x1.74663ce8c4d95p-3, 0x1.39a1e9457903cp-3,
                                   0x1.2f03b53a6c72p-3};

/// The same, as 2x + 2/3 x^3 + x^5 P(x^2).
static constant real wideLogTerms[] = {
    0x1.9999999999b3p-2,  0x1.2492492457d6fp-2, 0x1.c71c722d64599p-3, 0x1.745ce9e422305p-3,
    0x1.3b1eebe4f4456p-3, 0x1.0f7fed30a5508p-3, 0x1.0e428a5d33a52p-3};

/// For |x| <= pi/2, sin(x) = x + x^3 P(x^2).
static constant real sinTerms[] = {
    -0x1.5555555555555p-3,  0x1.11111111110c8p-7,  -0x1.a01a01a014d6fp-13, 0x1.71de3a52a0b17p-19,
    -0x1.ae6454d4747a3p-26, 0x1.6123cd0752982p-33, -0x1.ae43847ad2b66p-41, 0x1.8832aa1b24bb5p-49};

/// For |x| <= pi/4, sin(x) = x + x^3 P(x^2).
static constant real nearSinTerms[] = {-0x1.5555555555548p-3,  0x1.111111110f73p-7,
                                       -0x1.a01a019be921bp-13, 0x1.71de35552bd31p-19,
                                       -0x1.ae5e4b8482bb1p-26, 0x1.5d8b55d22080ap-33};

/// For |x| <= pi/4, cos(x) = 1 + x^2 P(x^2).
static constant real nearCosTerms[] = {-0x1p-1,
                                       0x1.555555555554bp-5,
                                       -0x1.6c16c16c15015p-10,
                                       0x1.a01a019c8f254p-16,
                                       -0x1.27e4f7f1914aep-22,
                                       0x1.1ee9dbcf000dap-29,
                                       -0x1.8fa6848b36e3dp-37};

/// For |x| <= 1/2, asin(x) = x + x^3 P(x^2).
static constant real asinTerms[] = {
    0x1.555555555539p-3,  0x1.333333336e831p-4, 0x1.6db6db427834dp-5,  0x1.f1c72c39d18cdp-6,
    0x1.6e89f4291ba5fp-6, 0x1.1c6be3252298ep-6, 0x1.c6fda1c8945b8p-7,  0x1.8ec3db98bd0efp-7,
    0x1.abc76a2eab8b7p-8, 0x1.3ffa5c8e7288ap-6, -0x1.09dc7c2169ed2p-6, 0x1.0570bef69441cp-5};

/// For |x| <= tan(pi/8), atan(x) = x + x^3 P(x^2).
static constant real atanTerms[] = {
    -0x1.5555555555318p-2, 0x1.999999994976ap-3, -0x1.249249057df1cp-3, 0x1.c71c65cfea2fep-4,
    -0x1.745bc338aae98p-4, 0x1.3afc35e0d3b05p-4, -0x1.1005339a99cf9p-4, 0x1.d2552d905ab62p-5,
    -0x1.6518cba777f8ap-5, 0x1.5c5217a38307fp-6};

/// An estimate of cbrt(x), within a factor of sqrt(8) of 1.
static constant real cbrtTerms[] = {0x1.a85b656265222p-2,  0x1.0e3e092b03cbep+0,
                                    -0x1.88520a8f3106p-1,  0x1.90004a3cb334ep-2,
                                    -0x1.b0c0357479389p-4, 0x1.7653c968984ccp-7};

/// erfc(x)^(-1/16) = 1 + x P(x) / 16, for x >= 0 until erf(x) rounds to 1.
static constant real erfTerms[] = {
    0x1.20dd750429b6cp+0,   0x1.5a52374a66809p-1,   0x1.3057adb0a5cb9p-3,   0x1.3881ceca60b8ap-9,
    0x1.e738a817d519dp-9,   0x1.bcf5fd0df5ae4p-10,  -0x1.15a3bbffad5cbp-11, 0x1.03caa8c53ed7fp-14,
    0x1.c70cb6f140429p-15,  -0x1.e0a0114b912aap-16, 0x1.d37436df54de2p-19,  0x1.e80ebb4ce604ep-19,
    -0x1.7fcd22dabfc5fp-19, 0x1.44c2a39917093p-20,  -0x1.824137dbaaa73p-22, 0x1.55fa6a2cfc904p-24,
    -0x1.c52635572ae5fp-27, 0x1.b6fc30e97805fp-30,  -0x1.2689721f30235p-33, 0x1.ea0b1bd95c288p-38,
    -0x1.7cfd3d6ad6e29p-43};

/// exp(x^2) erfc(x) = P((x - 4) / (x + 4)) / (x + 4), up to x = 28.
static constant real erfcTerms[] = {
    0x1.18932bf08e155p+0,   -0x1.f3fe31ecb49d7p-1,  0x1.8be202d26c647p-1,  -0x1.14eacb1acf98cp-1,
    0x1.52cac23714858p-2,   -0x1.645fd8a505659p-3,  0x1.38dbd2c78c3eap-4,  -0x1.b00c050d017bbp-6,
    0x1.908f47ffbc52cp-8,   -0x1.269b8b6a1b2f6p-12, -0x1.dd289a02dfdap-12, 0x1.72cf9597571ddp-13,
    -0x1.e742f96e26c81p-19, -0x1.3c9723604afd9p-16, 0x1.3a39485ff7106p-18, 0x1.823cc7a8dc6p-20,
    -0x1.bbfbac1e3ed42p-21, -0x1.7ae67d16569efp-24, 0x1.c8ee79d0b05f3p-24, 0x1.853010142ef85p-28,
    -0x1.ff0d4d7fbe13cp-28};

/// 1 / gamma(1 + x) = 1 + x P(x), for |x| <= 1/2.
static constant real gammaTerms[] = {
    0x1.2788cfc6fb619p-1,   -0x1.4fcf4026afa2ep-1,  -0x1.5815e8fa27048p-5,  0x1.5512320b43fc1p-3,
    -0x1.59af103c3408fp-5,  -0x1.3b4af284847bbp-7,  0x1.d919c527f5c15p-8,   -0x1.317112cdc146ep-10,
    -0x1.c364fe6e666c3p-13, 0x1.0c8a789b28f4cp-13,  -0x1.51ce8b2f18cd6p-16, -0x1.4fac82a672c4dp-20,
    0x1.30252104a85b1p-20,  -0x1.b9b242f8a2169p-23, 0x1.a3f5f3986c036p-28,  0x1.5f2eba5b7b24ap-28,
    -0x1.420d6be5e4faap-30};

/// Stirling's series is P(1 / x^2) / x.
static constant real stirlingTerms[] = {0x1.5555555555555p-4,  -0x1.6c16c16c16c17p-9,
                                        0x1.a01a01a01a01ap-11, -0x1.3813813813814p-11,
                                        0x1.b951e2b18ff23p-11, -0x1.f6ab0d9993c7dp-10};

/// The bits of 1 / (2 pi), after a word of zeros.
static constant ulong turnsPerRadian[] = {0x0,
                                          0x28be60db9391054a,
                                          0x7f09d5f47d4d3770,
                                          0x36d8a5664f10e410,
                                          0x7f9458eaf7aef158,
                                          0x6dc91b8e909374b8,
                                          0x1924bba82746487,
                                          0x3f877ac72c4a69cf,
                                          0xba208d7d4baed121,
                                          0x3a671c09ad17df90,
                                          0x4e64758e60d4ce7d,
                                          0x272117e2ef7e4a0e,
                                          0xc7fe25fff7816603,
                                          0xfbcbc462d6829b47,
                                          0xdb4d9fb3c9f2c26d,
                                          0xd3d18fd9a797fa8b,
                                          0x5d49eeb1faf97c5e,
                                          0xcf41ce7de294a4ba,
                                          0x9afed7ec47e35742,
                                          0x1580cc11bf1edaea};

#endif
