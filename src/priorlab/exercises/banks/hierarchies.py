"""Exercises on exchangeability, Pólya's urn and partial pooling."""

import numpy as np

from priorlab.exercises import Function, Mistake, Number, Sampler, Written, box

CHAPTER = 17

EXERCISES = [
    Number(
        id="hierarchies-urn",
        title="A run from the urn",
        level="warm-up",
        numbers={"weight": [2, 1, 3, 4], "reds": [3, 4, 5]},
        statement=r"""
            Pólya's urn starts with the weight $\alpha = @weight$ for each of red and blue. What is
            the probability that the first @reds draws are red and the next one is blue?
            """,
        hints=["Multiply one factor (17.2) for each draw, updating the urn as you go."],
        explanation=r"""
            The numerators are $\alpha, \alpha + 1, \dots$ for the reds, and then $\alpha$ for the
            blue. The denominators count up from $2\alpha$. The product is @hierarchies_urn, and
            would be the same wherever in the sequence the blue came.
            """,
        code="""
            drawn = np.arange(reds)
            all_red = np.prod((weight + drawn) / (2 * weight + drawn))
            hierarchies_urn = all_red * weight / (2 * weight + reds)
            """,
        mistakes=[
            Mistake(
                "the blue in any place",
                "That is the probability of one blue somewhere. Its place is given.",
                lambda hierarchies_urn, reds: (reds + 1) * hierarchies_urn,
            ),
            Mistake(
                "the blue left out",
                "That is the probability of the reds. One more draw follows them.",
                lambda all_red: all_red,
            ),
            Mistake(
                "urn not updated for the blue",
                "By the time of the blue draw, the urn holds extra red balls.",
                lambda all_red: all_red / 2,
            ),
            Mistake(
                "a fair coin",
                "That is the answer for a fair coin. Each draw changes the urn.",
                lambda reds: 0.5 ** (reds + 1),
            ),
        ],
    ),
    Number(
        id="hierarchies-match",
        title="From a bet to a prior",
        level="warm-up",
        numbers={
            "kinds, chance": [
                (4, 0.3),
                (4, 0.35),
                (5, 0.24),
                (5, 0.3),
                (6, 0.2),
                (8, 0.15),
                (10, 0.16),
            ]
        },
        statement=r"""
            A beetle comes in @kinds colours, and you have no reason to expect one more than
            another. You judge that two beetles from one wood have the same colour with probability
            @chance. Which $\alpha$ gives a symmetric Dirichlet prior that agrees with you?
            """,
        hints=[r"Solve equation (17.4) for $\alpha$."],
        explanation=r"""
            If the probability of a match is $q$, then $q\,(K\alpha + 1) = \alpha + 1$, so
            $\alpha = (1 - q)/(Kq - 1) = @hierarchies_match$. As $q$ falls towards $1/K$, $\alpha$
            grows without limit: you become sure that the colours are equally common, and one beetle
            tells you nothing about the next.
            """,
        code="hierarchies_match = (1 - chance) / (kinds * chance - 1)",
        mistakes=[
            Mistake(
                "total weight",
                r"That is the weight $K\alpha$ of all the colours together.",
                lambda hierarchies_match, kinds: kinds * hierarchies_match,
            ),
        ],
    ),
    Number(
        id="hierarchies-pool",
        title="Pooling the eight schools",
        level="core",
        numbers={"school": ["G", "A", "C", "E"], "spread": [10, 8, 9, 12, 14]},
        statement=r"""
            After `from priorlab import data`, the table `data.eight_schools()` has the columns
            `"effect"` and `"standard_error"`, for the schools A to H. Suppose that the spread of
            the true effects is known to be $\tau = @spread$, and that $\mu$ has a flat prior. Find
            the posterior mean of $\mu$, and the posterior mean and standard deviation of the effect
            of school @school.
            """,
        parts=["mean of μ", "mean of the effect", "standard deviation of the effect"],
        hints=[
            r"The posterior mean of $\mu$ weights school $j$ by $1/(s_j^2 + \tau^2)$.",
            r"The variance of an effect has two parts, because $\mu$ is uncertain too.",
        ],
        explanation=r"""
            With $v_j = s_j^2 + \tau^2$, the weighted mean is $m = @m$ and its variance is $V = @V$.
            School @school is pulled the fraction $f = s^2/v = @f$ of the way to $m$, which takes it
            to @mean. Its variance is $(1 - f)\,s^2 + f^2 V$, so its standard deviation is @sd.
            """,
        code="""
            from priorlab import data

            schools = data.eight_schools()
            y, s = schools["effect"], schools["standard_error"]
            j = "ABCDEFGH".index(school)
            v = s**2 + spread**2
            V = 1 / np.sum(1 / v)
            m = V * np.sum(y / v)
            f = s[j] ** 2 / v[j]
            mean = y[j] + f * (m - y[j])
            sd = np.sqrt((1 - f) * s[j] ** 2 + f**2 * V)
            hierarchies_pool = [m, mean, sd]
            """,
        mistakes=[
            Mistake(
                "mean taken as known",
                r"The means are right. The error bar must also allow for the doubt about $\mu$.",
                lambda m, mean, f, s, j: [m, mean, np.sqrt(1 - f) * s[j]],
            ),
            Mistake(
                "variance, not standard deviation",
                "The last number is a variance. One step remains.",
                lambda m, mean, sd: [m, mean, sd**2],
            ),
        ],
    ),
    Sampler(
        id="hierarchies-sampler",
        title="Two schools from one population",
        level="core",
        numbers={"width": [3, 2, 4], "top": [10, 8, 12, 15]},
        statement=r"""
            In a Gaussian hierarchy, $\mu$ is Gaussian about 0 with standard deviation @width, and
            $\tau$ is flat from 0 to @top. Return `n` independent draws of the pair
            $(\theta_1, \theta_2)$ from this prior, as an array of shape `(n, 2)`.
            """,
        hints=[r"Each row needs a $\mu$ and a $\tau$ of its own, which its two effects share."],
        explanation=r"""
            Go down the chain: draw $\mu$ and $\tau$, and then the two effects given them. Sharing
            $\mu$ correlates the effects. Sharing $\tau$ links them in another way: if one is far
            out, then $\tau$ is probably large, and the other may well be far out too, on either
            side.
            """,
        code="""
            def hierarchies_sampler(n, rng):
                mu = rng.normal(0, width, (n, 1))
                tau = rng.uniform(0, top, (n, 1))
                return mu + tau * rng.normal(size=(n, 2))
            """,
        mistakes=[
            Mistake(
                "a population each",
                "Each effect has the right marginal, but the two are independent. They should "
                "come from the same population.",
                lambda n, rng, width, top: rng.normal(
                    rng.normal(0, width, (n, 2)), rng.uniform(0, top, (n, 2))
                ),
            ),
            Mistake(
                "a spread each",
                r"The two effects share $\mu$, as they should. They must share $\tau$ as well.",
                lambda n, rng, width, top: rng.normal(
                    rng.normal(0, width, (n, 1)), rng.uniform(0, top, (n, 2))
                ),
            ),
        ],
    ),
    Function(
        id="hierarchies-equal-errors",
        title="The likelihood of the spread",
        level="core",
        numbers={"labs": [6, 4, 5, 7, 8], "error": [2, 1.5, 2.5, 3], "squares": [60, 45, 80, 100]},
        statement=r"""
            Each of @labs laboratories measures its own batch of an alloy, with the standard error
            @error. The squared deviations of their results from the average add up to @squares.
            With flat priors on $\mu$ and on $\tau > 0$, write the posterior density of the spread
            $\tau$ between batches. It need not be normalised.
            """,
        hints=[
            r"All the $v_j$ are equal. What do $m$, $V$ and $\chi^2$ become in equation (17.6)?"
        ],
        explanation=r"""
            With $v = s^2 + \tau^2$ for every laboratory, $m$ is the plain average, $V = v/n$ and
            $\chi^2 = S/v$. So the posterior is proportional to $v^{-(n-1)/2}\,e^{-S/2v}$. It peaks
            where $v = S/(n - 1)$, that is, where $\tau^2$ is the sample's variance less that of the
            noise. If that difference is negative, the peak is at $\tau = 0$.
            """,
        code="""
            def hierarchies_equal_errors(tau):
                v = error**2 + tau**2
                return v ** (-(labs - 1) / 2) * np.exp(-squares / (2 * v))
            """,
        returns="density",
        up_to_constant=True,
        at=lambda: box(tau=(0.2, 15)),
        mistakes=[
            Mistake(
                "mean fixed at its best value",
                r"Integrating over $\mu$ leaves a factor $\sqrt V$, which depends on $\tau$.",
                lambda tau, error, hierarchies_equal_errors: (
                    hierarchies_equal_errors(tau) / np.hypot(error, tau)
                ),
            ),
            Mistake(
                "noise left out",
                "The results scatter because of the measurement errors as well as the batches.",
                lambda tau, labs, squares: tau ** (1.0 - labs) * np.exp(-squares / (2 * tau**2)),
            ),
        ],
    ),
    Number(
        id="hierarchies-shelf",
        title="How long is the shelf?",
        level="hard",
        numbers={"decades": [4, 3, 5, 6, 8], "limit": [1, 2, 3, 5]},
        statement=r"""
            After `from priorlab import data`, the table `data.eight_schools()` has the columns
            `"effect"` and `"standard_error"`. Give $\mu$ a flat prior, and $\tau$ the prior
            $1/\tau$ above the bound $10^{-@decades}$. Find the posterior probability that
            $\tau > @limit$. Then lower the bound by a further @decades decades, and find it again.
            """,
        parts=["with the first bound", "with the lower one"],
        hints=[
            r"On a grid that is even in $\ln \tau$, every point has the same prior probability.",
            r"$L(\tau)$ is negligible above 1,000. Use enough points for three figures.",
        ],
        explanation=r"""
            The prior is flat in $\ln \tau$, so the probability is a ratio of two areas under
            $L(\tau)$, plotted against $\ln \tau$. The area above @limit does not depend on the
            bound, but each further decade adds $L(0) \ln 10$ to the total. The answers are
            @hierarchies_shelf. The probability goes to zero with the bound, though the data have
            not changed.
            """,
        code="""
            from priorlab import data

            schools = data.eight_schools()
            y, s = schools["effect"], schools["standard_error"]

            def area(low, power=0):  # under τ**power L(τ), against ln τ
                tau = np.geomspace(low, 1000, 1000)
                v = s**2 + tau[:, None] ** 2
                V = 1 / np.sum(1 / v, axis=1)
                m = V * np.sum(y / v, axis=1)
                chi2 = np.sum((y - m[:, None]) ** 2 / v, axis=1)
                L = np.sqrt(V / v.prod(axis=1)) * np.exp(-chi2 / 2)
                return np.trapezoid(tau**power * L, np.log(tau))

            bounds = [10.0**-decades, 10.0 ** (-2 * decades)]
            hierarchies_shelf = [area(limit) / area(bound) for bound in bounds]
            """,
        mistakes=[
            Mistake(
                "flat in the spread",
                r"Those are the answers for a prior flat in $\tau$, where the bound barely counts.",
                lambda area, limit, bounds: [area(limit, 1) / area(low, 1) for low in bounds],
            ),
            Mistake(
                "the other side",
                r"Those are the probabilities that $\tau$ is below @limit.",
                lambda hierarchies_shelf: 1 - np.array(hierarchies_shelf),
            ),
        ],
    ),
    Written(
        id="hierarchies-correlation",
        title="How negative can it be?",
        level="hard",
        statement=r"""
            The quantities $x_1, \dots, x_N$ are exchangeable, each with the finite variance
            $\sigma^2$.

            1. Explain why every pair has the same correlation $\rho$, and prove that
               $\rho \ge -1/(N - 1)$.
            2. Give an example that attains the bound.
            3. Show that $\rho \ge 0$ if the $x_j$ are independent draws from an unknown population.
               What follows about your example?
            """,
        hints=[
            "The variance of the sum cannot be negative.",
            r"Call the population's mean $\mu$. Find the mean of $x_1 x_2$ for a given population, "
            "and then average over populations.",
        ],
        explanation=r"""
            A permutation takes any pair to any other and leaves the joint distribution alone, so
            all pairs have the same covariance, $\rho\sigma^2$. The variance of the sum has $N$
            terms $\sigma^2$ and $N(N - 1)$ covariances, so it is $N\sigma^2\,[1 + (N - 1)\rho]$.
            This cannot be negative, which gives the bound.

            Equality needs a sum with no variance. Shares that add up to 1, with a symmetric
            Dirichlet prior, are an example. So are all the balls of a known bag, in the order
            drawn.

            Given a population with mean $\mu$, the draws are independent, so $x_1 x_2$ has the mean
            $\mu^2$. Averaging over populations, the covariance is $E(\mu^2) - E(\mu)^2$, the
            variance of $\mu$, which is not negative. So the shares cannot be written as a
            hierarchy. That agrees with de Finetti's theorem: by the bound, a negative $\rho$ limits
            $N$, and the sequence cannot be continued for ever.
            """,
        rubric=[
            "It uses the permutation symmetry to give every pair the same covariance.",
            r"It finds the variance of the sum, $N\sigma^2[1 + (N - 1)\rho]$, and from "
            r"it the bound.",
            "It gives an exchangeable example whose sum is fixed.",
            "It shows that the covariance in a hierarchy is the variance of the population's mean, "
            "and concludes that the example is not a hierarchy.",
        ],
    ),
]
