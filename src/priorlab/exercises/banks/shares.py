"""Exercises on Dirichlet priors and correlation matrices."""

import numpy as np

from priorlab.exercises import Function, Mistake, Number, Sampler, Written, box

CHAPTER = 16


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / amounts.sum(axis=1, keepdims=True)


def _inside_triangle() -> dict[str, np.ndarray]:
    square = box(first=(0.01, 0.99), fraction=(0.01, 0.99))
    return {"x1": square["first"], "x2": (1 - square["first"]) * square["fraction"]}


EXERCISES = [
    Number(
        id="shares-large",
        title="A large share",
        level="warm-up",
        numbers={"parts": [5, 4, 6, 7, 8], "share": [0.4, 0.25, 0.3, 0.35, 0.45]},
        statement=r"""
            An alloy has @parts metals, with a flat prior on their shares. What is the probability
            that the first makes up more than @share of it?
            """,
        hints=["Think of cutting a stick at uniform points. Where must all the cuts fall?"],
        explanation=r"""
            The first piece is longer than $s$ if all $K - 1$ cuts fall beyond $s$, which has the
            probability $(1 - s)^{K-1} = @shares_large$. The same follows by integrating the beta
            distribution with parameters 1 and $K - 1$.
            """,
        code="shares_large = (1 - share) ** (parts - 1)",
        mistakes=[
            Mistake(
                "a flat share",
                "The prior is flat on the simplex. A single share is not flat.",
                lambda share: 1 - share,
            ),
            Mistake(
                "one cut too many",
                "How many cuts does it take to make @parts pieces?",
                lambda share, parts: (1 - share) ** parts,
            ),
            Mistake(
                "the other side",
                "That is the probability that the first makes up *less* than @share.",
                lambda shares_large: 1 - shares_large,
            ),
        ],
    ),
    Number(
        id="shares-third-correlation",
        title="A friend of a friend",
        level="warm-up",
        numbers={"first": [0.8, 0.75, 0.85, 0.9], "second": [0.7, 0.3, 0.4, 0.95]},
        statement=r"""
            Suppose that height has a correlation of @first with arm span, and of @second with
            weight. What are the lowest and highest possible correlations between arm span and
            weight?
            """,
        parts=["lowest", "highest"],
        hints=["In equation (16.7), $z_1$ is given. How far can $z_2$ go within the disc?"],
        explanation=r"""
            With $z_1 = r_{13}$, the disc allows $|z_2| \le \sqrt{1 - r_{13}^2}$. So $r_{23}$ lies
            within $\sqrt{(1 - r_{12}^2)(1 - r_{13}^2)}$ of $r_{12}\,r_{13}$, and the limits are
            @shares_third_correlation. If you write each correlation as the cosine of an angle,
            these are the cosines of the sum and the difference of the two angles.
            """,
        code="""
            reach = np.sqrt((1 - first**2) * (1 - second**2))
            shares_third_correlation = [first * second - reach, first * second + reach]
            """,
        mistakes=[
            Mistake(
                "a square for the disc",
                "You have let $z_2$ run from $-1$ to 1, but $z_1$ has used up some of the disc.",
                lambda first, second: first * second + np.array([-1, 1]) * np.sqrt(1 - first**2),
            ),
            Mistake(
                "no constraint",
                "Each correlation alone can be anything, but the other two are given.",
                lambda: [-1.0, 1.0],
            ),
        ],
    ),
    Number(
        id="shares-wolf",
        title="Lumping the faces of Wolf's die",
        level="core",
        numbers={"colour": ["white", "red"], "weight": [1000, 500, 1500, 2000, 3000]},
        statement=r"""
            After `from priorlab import data`, the counts of faces 1 to 6 on Wolf's @colour die are
            `data.wolf_dice()["@colour"]`. A maker of dice believes them to be nearly fair, and
            gives the six chances a Dirichlet prior with $\alpha = @weight$ for each face. By how
            much does the posterior mean of the chance of a 3 or a 4 fall short of $1/3$? What is
            that chance's posterior standard deviation?
            """,
        parts=["shortfall", "standard deviation"],
        hints=[
            "Add the counts to the concentrations, and lump the faces into two groups.",
            "A share with the mean $m$ has the variance $m(1 - m)/(A + 1)$, where $A$ is the total "
            "concentration.",
        ],
        explanation=r"""
            The two faces came up @count times. Lumped, they have the prior concentration $2\alpha$
            out of $6\alpha$, so the posterior mean is
            $m = (2\alpha + @count)/(6\alpha + 20{,}000)$. The shortfall and the standard deviation
            are @shares_wolf. Even a prior worth thousands of throws cannot make this die look fair.
            """,
        code="""
            from priorlab import data

            count = int(data.wolf_dice()[colour][2:4].sum())

            def summary(inside, total):
                m = (inside + count) / (total + 20_000)
                return [1 / 3 - m, np.sqrt(m * (1 - m) / (total + 20_000 + 1))]

            shares_wolf = summary(2 * weight, 6 * weight)
            """,
        mistakes=[
            Mistake(
                "concentrations not added",
                r"You have given each of the two groups the concentration $\alpha$. "
                r"Lumping adds them.",
                lambda summary, weight: summary(weight, 2 * weight),
            ),
            Mistake(
                "prior left out",
                "That uses the counts alone. This prior is worth a good many throws.",
                lambda summary: summary(0, 0),
            ),
            Mistake(
                "variance, not standard deviation",
                "The shortfall is right. The second number is a variance, so one step remains.",
                lambda shares_wolf: [shares_wolf[0], shares_wolf[1] ** 2],
            ),
        ],
    ),
    Sampler(
        id="shares-sampler",
        title="Drawing shares",
        level="core",
        numbers={"parts": [4, 3, 5], "alpha": [3, 0.5, 4, 5]},
        statement=r"""
            Return `n` draws from the Dirichlet prior on @parts shares with $\alpha = @alpha$, as an
            array with all @parts shares in each row. Any exact method is right, but see whether you
            can do without `rng.dirichlet`, using only `rng.gamma` or `rng.beta`.
            """,
        hints=["Either divide independent amounts by their total, or break a stick by (16.6)."],
        explanation=r"""
            Draw one gamma amount of shape $\alpha$ for each part, and divide each row by its total.
            Or let part $j$ take the fraction `rng.beta(alpha, (K - j) * alpha)` of what is left,
            and give the last part the remainder. The two have the same distribution.
            """,
        code="""
            def shares_sampler(n, rng):
                amounts = rng.gamma(alpha, size=(n, parts))
                return amounts / amounts.sum(axis=1, keepdims=True)
            """,
        mistakes=[
            Mistake(
                "shape and scale confused",
                r"These shares are flat. Is $\alpha$ the *shape* of your gamma amounts?",
                lambda n, rng, parts: _shares(rng.exponential(size=(n, parts))),
            ),
            Mistake(
                "not divided by the total",
                "These are the amounts. Each row of shares must add up to 1.",
                lambda n, rng, parts, alpha: rng.gamma(alpha, size=(n, parts)),
            ),
            Mistake(
                "uniform amounts",
                "Uniform amounts give no Dirichlet prior. Which amounts did equation (16.2) need?",
                lambda n, rng, parts: _shares(rng.random((n, parts))),
            ),
        ],
    ),
    Number(
        id="shares-lavas",
        title="What a Dirichlet prior would predict",
        level="core",
        numbers={
            "one, other": [("iron", "magnesium"), ("alkali", "iron"), ("alkali", "magnesium")]
        },
        statement=r"""
            After `from priorlab import data`, the table `data.skye_lavas()` has the columns
            `"alkali_percent"`, `"iron_percent"` and `"magnesium_percent"`. A Dirichlet distribution
            has the same mean shares as these lavas. What correlation does it give between the
            shares of @one and @other? What is their correlation in the table?
            """,
        parts=["Dirichlet", "table"],
        hints=[
            "A share with the mean $m$ has the variance $m(1 - m)/(A + 1)$, and so does a lump.",
            "The variance of $x_i + x_j$ is the sum of their variances plus twice "
            "their covariance.",
        ],
        explanation=r"""
            The lump $x_i + x_j$ has the mean $m_i + m_j$. Subtracting the two variances from its
            own leaves the covariance $-m_i m_j/(A + 1)$. The total $A$ cancels from the
            correlation, which is $-\sqrt{m_i m_j/[(1 - m_i)(1 - m_j)]}$. So the means alone fix it,
            and no concentration can bring it nearer to the table's. The two values are
            @shares_lavas.
            """,
        code="""
            from priorlab import data

            pair = [data.skye_lavas()[f"{name}_percent"] / 100 for name in (one, other)]
            m = np.mean(pair, axis=1)
            seen = np.corrcoef(pair)[0, 1]
            shares_lavas = [-np.sqrt(np.prod(m / (1 - m))), seen]
            """,
        mistakes=[
            Mistake(
                "equal means assumed",
                "That is the correlation for three equal concentrations. These means differ.",
                lambda seen: [-0.5, seen],
            ),
            Mistake(
                "sign lost",
                "If one Dirichlet share is larger, what must happen to the others?",
                lambda shares_lavas, seen: [-shares_lavas[0], seen],
            ),
        ],
    ),
    Function(
        id="shares-two-scales",
        title="Shares by weight, shares by volume",
        level="hard",
        numbers={"heavy": [3, 2, 2.5, 4, 5]},
        statement=r"""
            You give the shares *by volume* of three minerals a flat prior. The first mineral is
            @heavy times as dense as the other two. Write the normalised density of the first two
            shares *by weight*, `x1` and `x2`. It will be tried only inside the triangle.
            """,
        hints=[
            "Flat shares are exponential amounts divided by their total. What are the weights?",
            "Use equation (16.1), with a different $f$ for the first mineral.",
        ],
        explanation=r"""
            Take volumes with the density $e^{-a}$. The first mineral's weight is then $\lambda$
            times its volume, with the density $e^{-a/\lambda}/\lambda$. In equation (16.1) the
            integrand is $t^2 e^{-kt}/\lambda$, where $k = x_1/\lambda + x_2 + x_3$. So the density
            is $2/(\lambda k^3)$. It is $\lambda^3$ times as large at the first corner as at the
            others: to call a prior flat, you must say whether by weight or by volume.
            """,
        code="""
            def shares_two_scales(x1, x2):
                return 2 / heavy / (x1 / heavy + 1 - x1) ** 3
            """,
        returns="density",
        at=_inside_triangle,
        mistakes=[
            Mistake(
                "still flat",
                "The conversion stretches some parts of the triangle and squeezes others.",
                lambda x1: 2 + 0 * x1,
            ),
            Mistake(
                "conversion reversed",
                "A dense mineral has a larger share by weight than by volume. Yours has a smaller.",
                lambda x1, heavy: 2 * heavy / (x1 * heavy + 1 - x1) ** 3,
            ),
        ],
    ),
    Written(
        id="shares-unit-vectors",
        title="Correlations from isotropy",
        level="hard",
        statement=r"""
            Draw $d$ independent isotropic unit vectors in $m \ge d$ dimensions, and let $r_{ij}$ be
            the dot product of vectors $i$ and $j$.

            1. Show that these numbers always form a valid correlation matrix, apart from cases of
               probability zero, and that relabelling leaves their prior unchanged.
            2. Find the mean and variance of $r_{12}$, using symmetry alone.
            3. This prior is in fact an LKJ prior. Find its $\eta$. Which $m$ gives the flat prior?
            4. Keep $m$ fixed, and add another variable. What happens to your beliefs about
               $r_{12}$? Reconcile this with the law schools.
            """,
        hints=[
            r"Write $c^T C c$ as the squared length of a vector.",
            "Put the first vector along an axis. The squares of the second's "
            "coordinates add up to 1.",
        ],
        explanation=r"""
            With unit vectors $v_i$, the diagonal is 1 and $c^T C c = |\sum_i c_i v_i|^2$. This is
            positive unless the vectors are linearly dependent, which for $m \ge d$ has probability
            zero. The vectors are independent draws from one distribution, so their order is
            immaterial.

            By isotropy we may put $v_1$ along the first axis, and then $r_{12}$ is the first
            coordinate of $v_2$. Reflection makes its mean zero. The $m$ squared coordinates add up
            to 1 and have equal means, so its variance is $1/m$.

            Setting $1/m = 1/(2\eta + d - 1)$ gives $\eta = (m - d + 1)/2$. The flat prior has
            $m = d + 1$.

            Another vector changes nothing about the first two, so at fixed $m$ the prior of
            $r_{12}$ stays as it was, while $\eta$ falls by a half. For the law schools we held
            $\eta$ fixed instead, and so each empty column added a dimension to the space, and made
            the first two vectors more nearly perpendicular.
            """,
        rubric=[
            r"It writes $c^T C c$ as a squared length, and notes that the vectors' "
            r"order is immaterial.",
            "It finds the mean 0 and the variance $1/m$ by symmetry.",
            r"It finds $\eta = (m - d + 1)/2$, and that $m = d + 1$ is flat.",
            r"It explains that fixing $m$ leaves the marginal alone, whereas fixing "
            r"$\eta$ raises $m$ "
            "with each new variable.",
        ],
    ),
]
