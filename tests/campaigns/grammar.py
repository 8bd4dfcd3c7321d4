"""Templates for random kernels. Most are valid for some of their constants and domains, and fail just outside.

$K kernel, $N conditionally negative definite kernel, $r distance, $t inner product, $R radial profile of $r,
$f number from a point (written @), $v vector from a point, $w anything, $F function name,
$c mostly positive constant, $s constant of any sign, $p exponent, $n mostly whole exponent.
"""

_words = str.split


def _options(text):
    return [option.strip() for line in text.strip().splitlines() for option in line.split(";")]


NUMBERS = _words("0 1 2 3 4 (1/2) (3/2) (-1) (-1/2) (1/3) 1.01 0.99 2.01 pi dim a")
_FUNCTIONS = "exp log sqrt abs sin cos tan sinh cosh tanh asin acos atan asinh erf erfc gamma factorial sign floor"
ALIKE = [
    _FUNCTIONS.split(),
    *(
        group.split()
        for group in _options("sin cos; sinh cosh; asin acos; erf erfc; exp cosh; sum prod norm; + -; * /")
    ),
    *(
        group.split()
        for group in _options("min max; min max gcd lcm beta binomial; besselj besseli besselk; dot delta")
    ),
    _words("< <= > >= == !="),
]

LINES = _words("R R R R [-1,1] (-1,1) [-1/2,1/2] [-pi,pi] (-inf,0] (-inf,0) [-2,1] {-1,1} {-1,0,1}")
HALF_LINES = _words("[0,inf) [0,inf) (0,inf) (0,inf) [0,1] [0,1] (0,1) [0,1) (0,1] [1,inf) (1,inf) [0,2] [0,pi] [1,2]")
WHOLE = _words("Z Z N+ N+ N0 N0 {0,1} {0,1,2} {1,2,3,4}")
SPACES = _words("R^d R^d R^d R^d R^2 R^2 R^3 R^3 R^4 R^5 B^d B^d B^2 [-1,1]^d [-1,1]^2 Z^d Z^2 {-1,1}^d {-1,1}^3")
ORTHANTS = _words("[0,inf)^d (0,inf)^d (0,inf)^2 [0,1]^d [0,1]^2 (0,1)^3 simplex^d simplex^3 {0,1}^d {0,1}^3 N+^d N0^2")
SPHERES = _words("S^d S^d S^1 S^2 S^2 S^3")
PRODUCTS = _options("R^2 x [0,inf); R^d x [0,1]; R x {0,1,2}; S^2 x R; S^1 x [0,inf); [0,1] x N+; B^d x (0,inf)")
TYPED_DOMAINS = _options(r"""
    ℝ²; \mathbb{R}^n; [0, ∞); ]0,1[; R+; R_+^d; [0,1]x[0,1]; S^{d-1}; {1,...,5}; reals; unit sphere; ℕ; [0, 2π); x > 0
    \{0,1\}^d; R^2 \times [0,\infty); positive integers; R \ {0}; x in R^3
""")
TYPED_ASSUMPTIONS = _options(r"""
    a ≥ 0 ∧ b ≠ 1; a, b > 0; n ∈ ℕ; a \in (0, 2]; n is a positive integer; $a \geq 0$; a = 1; |a| < 1; ||x|| <= 1
    a > 0 && b > 0; n in {1,2,3}; 0 < a ≤ ½; b in R^3; a positive; for all x ≠ 0; k1 is a kernel; A is psd
""")
ON_LINE = [LINES, HALF_LINES, WHOLE]

RANGES = {
    "a": _options("; a > 0; a > 0; a >= 0; a >= 0; a >= 1; 0 <= a <= 1; a != 0; -1 <= a <= 1; a < 0 or a > 2; a > -1"),
    "b": _options("; b > 0; b > 0; b >= 0; 0 < b < 1; not b < 0; b^2 <= 1"),
    "q": _options("; q > 0; q >= 0; 0 < q <= 1; 0 <= q <= 1; 0 < q <= 2; 0 <= q <= 2; 0 < q < 2.01; q >= 1; q >= 2"),
    "n": _options(
        "integer(n); integer(n), n >= 0; integer(n), n >= 1; integer(n), n >= 1; n >= 1; integer(2*n), n > 0"
    ),
}
LINE_CONFINEMENTS = _options("x > 0; x >= 0; x != 0; abs(x) < 1; abs(x) <= 1; x^2 >= 1; integer(x); x < 0 or x > 1")
SPACE_CONFINEMENTS = _options("norm(x) > 0; norm(x) < 1; norm(x) <= 1; x[0] > 0; x >= 0; abs(x) > 0; sum(x) >= 0")
DECLARATIONS = {
    "k1": "kernel(k1)",
    "k2": "kernel(k2)",
    "g": "function(g)",
    "h": "function(h, R^m)",
    "ps": "series(ps)",
    "L": "vector(L)",
    "A": "matrix(A)",
    "P": "psd(P)",
}
DECLARED = {
    "K": _options("""
        k1(x,y); k2(x,y); k1($v(x),$v(y)); ps($K); k1(x,y)/sqrt(k1(x,x)*k1(y,y)); k1(x,x)*k1(y,y)-k1(x,y)^2
        dot(h(x),h(y)); dot(x,A@y); dot(x,P@y); dot(A@x,A@y); dot(L*x,y); k1(x,-y); k1(x,y)+k1(-x,-y)-k1(x,-y)-k1(-x,y)
        k1(x,y)*k1(0*x,0*x)-k1(x,0*x)*k1(0*y,y); g(x-y); k1(x,x)+k1(y,y)
    """),
    "N": _options("k1(x,x)+k1(y,y)-2*k1(x,y); dot(x-y,P@(x-y)); dot(x-y,A@(x-y)); sum(L*(x-y)^2); norm((x-y)/L)"),
    "f": _options("g(@); k1(@,@); dot(L,@)"),
    "v": _options("h(@); L*@"),
}

COMPOUND = {
    "K": _options("""
        $K1+$K2; $K1+$K2; $K1*$K2; $K1*$K2; $c*$K; $K+$s; $K^$n; $K^$p; exp($K); exp($c*$K)-$c2; $K1-$c*$K2; $F($K)
        $f(x)*$K*$f(y); $K/($f(x)*$f(y)); $K-$f(x)*$f(y); $K+$s*$f(x)*$f(y); 1/($c-$K); ($c-$K)^(-$p); -log(1-$K/$c)
        ($K+$c)^$n; ($K+$c)^$n-$c2*$K; $K^2+$s*$K+$c; cosh($K)-$c; sinh($K)/$K; (exp($K)-1)/$K; $c^$K; $K/(2-$K)
        exp(-$N); exp(-$c*$N); exp(-$N^$p); exp(-$N^$p); 1/($c+$N); ($c+$N)^(-$p); (1+$N^$p1)^(-$p2); $c-$N; $c^(-$N)
        log(1+$N)/$N; (1-exp(-$N))/$N; erfc(sqrt($N)); 1/cosh(sqrt($N)); log(1+1/($c+$N)); $N == 0; $F($N); $F(-$N)
        exp(-$N1)/(1+$N2); exp(-$N1/(1+$N2))/(1+$N2)^$p; exp(-$N)-$c*exp(-$c2*$N); tanh(sqrt($N))/sqrt($N)
        $R; $R; $R; $R; $R; $R; $R; $R; $R*$K; $F($t); $F($t/$c+$s); ($t+$s)^$n; $F($w); $F($w1)*$F2($w2); $w1/$w2
        where($f(x) > $s and $f(y) > $s, $K, 0); where($f(x) == $f(y), $K1, $s*$K2); where($c > 1, $K1, $K2)
        $K+noise($s); max($K,$s); min($K,$c); $K*$w/$w; $K+0*$F($w); sqrt($K^2); exp(log($K)); $K^($p-$p)
    """),
    "N": _options("""
        $N1+$N2; $N1*$N2; $c*$N; $N^$p; $N^$p; log(1+$N); 1-exp(-$N); $N/($c+$N); sqrt($c+$N); $c-$K; $F($N); $N+$s
        $N+$f(x)+$f(y); min($N,$c); $N > 0; log(cosh(sqrt($N))); -log($K); max($N1,$N2)
    """),
    "f": _options("$F($f); $f1+$f2; $f1*$f2; 1/$f; $f^$p; $f-$s; $f > $s; max($f,$s); sin($f)/$f; where($f > 0,$f,$s)"),
    "v": _options("$F($v); $c*$v; $v^$n; $v-$s; $v/norm($v); $v*$f; $v > $s"),
    "w": _options(
        "$F($w); $w1+$w2; $w1*$w2; $w1-$w2; $w1^$w2; min($w1,$w2); $w1 <= $w2; besseli($s,$w); beta($w1,$w2)"
    ),
    "r": _options("$r/$c; $c*$r; norm($v(x)-$v(y)); abs($f(x)-$f(y)); sqrt($N); $r^$p"),
    "t": _options("dot($v(x),$v(y)); $f(x)*$f(y); $t/$c"),
}
COMMON = {
    "F": _FUNCTIONS.split() + _words("exp sinh cosh cos abs sqrt"),
    "c": _words("1 1 1 2 2 2 3 4 1/2 1/2 1/4 3/2 pi 0.99 1.01 0 -1/100 a a a b a^2 dim"),
    "s": _words("0 0 1 1 -1 -1 1/2 -1/2 2 -2 1/100 -1/100 a b"),
    "p": _words("1 1 1/2 1/2 1/2 1/3 3/4 3/2 2 2 1.01 2.01 0.99 3 0 -1/2 -1 q q q"),
    "n": _words("2 2 2 3 3 4 5 1 0 -1 3/2 5/2 n n dim"),
    "w": _options("$t; $r; $K; $N; $s; $c; $f(x)+$f(y); $f(x)-$f(y); $f(x)*$f(y); min($f(x),$f(y)); $f(x)"),
    "R": _options("""
        max(0,1-$r)^$n; max(0,1-$r)^$p; max(0,$c-$r); max(0,1-$r)^$n*(1+$c*$r); max(0,1-$r)^4*(1+$n*$r); cos($r)
        max(0,1-$r^$p)^$n; where($r < 1,(1-$r)^$n,0); where($r <= $c,1-$r,0); where($r < 1,1-3/2*$r+$r^3/2,0); $r < $c
        (1+$s*$r)*exp(-$r); (1+$r+$c*$r^2/3)*exp(-$r); (1-$c*$r^2)*exp(-$r^2); exp(-$c*$r)*cos($r); sin($r)/$r
        exp(-$r)*(cos($c*$r)+$s*sin($c*$r)); besselj($s,$r); besselj($p,$r)/$r^$p; besselj($n,$r)/$r^$p; (sin($r)/$r)^$n
        $r^$p*besselk($p,$r); $r^$p1*besselk($p2,$r); exp(-$r^$p); 1/(1+$r^$n); (1-cos($r))/$r^2; $r/sinh($r); $c-$r^$p
        exp(-sin($r)^2); exp(cos($r)); erf($r)/$r; atan($r)/$r; exp(-$r)-$s*exp(-$c*$r); exp(-$r^2)*cos($c*$r); 1-$F($r)
    """),
}

_LINE = {
    "K": _options("""
        x*y; x*y; 1; exp(-(x-y)^2); exp(-abs(x-y)); cos(x-y); cos($c*(x-y)); delta(x,y); $f(x)*$f(y); $f(x) == $f(y)
        min($f(x),$f(y)); cosh(x+y); exp($s*(x+y)); cos(x-y)+$s*cos(x+y); $c+$s*(x+y)+x*y; $c-abs(x-y); $c-max(x,y)
        abs(x)^$p+abs(y)^$p-abs(x-y)^$p; abs(x+y)^$p-abs(x-y)^$p; ($f(x)-$f(y))/(x-y); ($f(x)+$f(y))/(x+y); min(x,y)
        (1-$f(x)*$f(y))/(1-x*y); 1/(1-x*y); $f(x)*$f2(y)+$f2(x)*$f(y); sinh(x+y)/(x+y); min(x,y)+$s; x*y > 0
    """),
    "N": _options("(x-y)^2; abs(x-y); abs(x-y); sin(x-y)^2; abs(sin(x-y)); x != y; max(x,y); abs($f(x)-$f(y)); x+y"),
    "f": _options("@; @; @; @^2; abs(@); 1+@^2; exp(@); 1-@; $F(@); $F(@); @^$p; $c*@"),
    "v": ["@"],
    "r": ["abs(x-y)"],
    "t": ["x*y"],
}
_HALF_LINE = _LINE | {
    "K": _LINE["K"][:12]
    + _options("""
        min(x,y); min(x,y); min(x,y)^$p; min(x,y)/max(x,y); 1/(x+y); 1/(x+y+$s)^$p; 1/max(x,y); min(x,y)-$c*x*y; x^y*y^x
        min(x,y)*($c-max(x,y)); $F(min(x,y)); $F(max(x,y)); $F(min(x,y))*$F2(max(x,y)); $F(x+y); $F(x+y)/(x+y)
        beta(x,y); gamma(x+y+$s); (x^$p-y^$p)/(x-y); (x^$p+y^$p)/(x+y); ($f(x)-$f(y))/(x-y); x*y/(x+y); sqrt(x*y)
        (x*y)^$p; x^$p+y^$p-(x+y)^$p; x^$p+y^$p-abs(x-y)^$p; min(x,y)^2*($c*max(x,y)-min(x,y)); log(1+x*y); 1/($c-x*y)
        $c-abs(x-y); beta(x+y+$s,$c); besselk($p,x+y); besseli($s,x*y); (x+y)^(x+y); gamma(x+y+1)/gamma(x+y+$c)
        $c-max(x,y)
    """),
    "N": _LINE["N"] + _options("log(x+y); (x+y)^$p; (x-y)^2/(x+y); abs(log(x/y)); (sqrt(x)-sqrt(y))^2; -min(x,y)"),
}
_WHOLE = _HALF_LINE | {
    "K": _HALF_LINE["K"][::2]
    + _options("""
        gcd(x,y); gcd(x,y)^$s; 1/lcm(x,y); gcd(x,y)/lcm(x,y); $F(gcd(x,y)); gcd(x,y) == 1; gcd(x-y,6); lcm(x,y)^$s
        binomial(x+y,x); factorial(x+y); binomial(2*(x+y),x+y); $s^(x+y); $s^abs(x-y); $s^(x*y); $s^min(x,y)
        gcd(x,y)-$c; (x == y)+$s*(abs(x-y) == 1); $c*delta(x,y)-1; cos(pi*x*y); 1/factorial(abs(x-y)); gcd($f(x),$f(y))
        (-1)^(x-y)
    """)
}
_SPACE = {
    "K": _options("""
        dot(x,y); dot(x,y); 1; exp(-norm(x-y)^2); exp(-norm(x-y)); delta(x,y); $f(x)*$f(y); dot($v(x),$v(y))
        dot(x,y)+$s; prod($c+x*y); prod(cos(x-y)); sum(cos(x-y)); sum($F(x*y)); prod($F(x*y)); cos(sum(x-y))
        sum(x == y)
        $c-$r; norm(x)^$p+norm(y)^$p-norm(x-y)^$p; dot(x,y)-sum(x)*sum(y)/$c; dot(x,y)/(norm(x)*norm(y))
        min($f(x),$f(y)); dot(x,y)/sqrt(($c+dot(x,x))*($c+dot(y,y))); dot(x,y)^2-dot(x,x)*dot(y,y)/$c
        prod(max(0,1-abs(x-y))^$p); x[0]*y[0]+$s*(x[0]*y[1]+x[1]*y[0])+$c*x[1]*y[1]; dot(x,y)-$c*x[0]*y[0]
        dot(x[1:],y[:-1])
        sum(exp(-abs(x-y)^$p)); dot(x,y)^2-$c*dot(x^2,y^2); prod(x*y+$s); dim-$c*sum(x != y); prod(sin(x-y)/(x-y))
        sum(x*y+$s)
    """),
    "N": _options("""
        norm(x-y)^2; norm(x-y)^2; norm(x-y); norm(x-y); norm(x-y,1); norm(x-y,$p); norm(x-y,inf); sum(abs(x-y)^$p)
        sum(x != y); sum(sin(x-y)^2); -dot(x,y); dot(x,x)+dot(y,y)-$c*dot(x,y); ($f(x)-$f(y))^2; norm($v(x)-$v(y))
    """),
    "f": _options(
        "norm(@); sum(@); @[0]; @[-1]; dot(@,@); 1+dot(@,@); prod(@); norm(@,1); exp(-norm(@)^2); sum($F(@))"
    ),
    "v": _options("@; @; @[1:]; @[:-1]; abs(@); @^2; $F(@)"),
    "r": ["norm(x-y)"] * 8 + _options("norm(x-y,1); norm(x[1:]-y[1:]); abs(x[0]-y[0])"),
    "t": ["dot(x,y)"],
}
_ORTHANT = _SPACE | {
    "K": _SPACE["K"][:12]
    + _options("""
        sum(min(x,y)); prod(min(x,y)); sum(min(x,y))/sum(max(x,y)); sum(x*y/(x+y)); sum(sqrt(x*y)); sum((x*y)^$p)
        1/sum(x+y); prod(1/(x+y+$s)); prod(min(x,y)-$c*x*y); dot(x,y)/(dot(x,x)+dot(y,y)-$c*dot(x,y)); $c-sum(max(x,y))
        sum(min(x,y))/sum(x+y); $c-norm(x-y,1); sum(min(x,y)^$p); prod(1-x*y)^(-$p); $s^sum(abs(x-y)); dot(x,y)-1/$c
    """),
    "N": _SPACE["N"] + _options("sum((x-y)^2/(x+y)); sum(max(x,y)); sum(x*log(2*x/(x+y))+y*log(2*y/(x+y))); norm(x+y)"),
}
_SPHERE = _SPACE | {
    "K": _SPACE["K"][:9]
    + _options("""
        $c-acos(dot(x,y)); pi/$c-acos(dot(x,y)); $n*dot(x,y)^2-1; dot(x,y)^3-dot(x,y)/$n; cos($n*acos(dot(x,y)))
        asin(dot(x,y)); $c-norm(x-y)^$p; sqrt(1-dot(x,y)^2)+dot(x,y)*($c*pi-acos(dot(x,y)))
        (1+$s^2-2*$s*dot(x,y))^(-$p); (pi-acos(dot(x,y)))^$n; $c-sqrt(1-dot(x,y)^2)
    """),
    "N": _options("acos(dot(x,y)); acos(dot(x,y)); 1-dot(x,y); norm(x-y); 1-dot(x,y)^2; sin(acos(dot(x,y))/$c)"),
    "r": _options("acos(dot(x,y)); norm(x-y)"),
}
_PRODUCT = _SPACE | {
    "K": _options("""
        min(x[-1],y[-1]); dot(x[:-1],y[:-1]); exp(-norm(x[:-1]-y[:-1])^$p); x[-1] == y[-1]; 1/(x[-1]+y[-1]+$c); dot(x,y)
        min(x[0],y[0]); 1/(1-dot(x[:-1],y[:-1])); $c-abs(x[-1]-y[-1]); asin(dot(x[:-1],y[:-1])); gcd(x[-1],y[-1])
    """),
    "N": _options("norm(x[:-1]-y[:-1])^2; abs(x[-1]-y[-1]); acos(dot(x[:-1],y[:-1])); norm(x-y); x[-1]+y[-1]"),
}
FAMILIES = [
    (LINES, _LINE),
    (HALF_LINES, _HALF_LINE),
    (WHOLE, _WHOLE),
    (SPACES, _SPACE),
    (ORTHANTS, _ORTHANT),
    (SPHERES, _SPHERE),
    (PRODUCTS, _PRODUCT),
]
FAMILY_WEIGHTS = [22, 22, 9, 25, 10, 8, 4]
