"""Exercises on soft bounds, prior predictive checks and reweighting."""

import numpy as np

from priorlab.exercises import Function, Mistake, Number, Written, box

CHAPTER = 19

_BOUNDS = {"low": [0.5, 0.2, 0.3, 0.4, 2, 3, 4, 5], "high": range(60, 400, 20)}

EXERCISES = [
    Number(
        id="sensitivity-soft-bounds",
        title="From an interval to a prior",
        level="warm-up",
        numbers=_BOUNDS,
        statement=r"""
            You are 90% sure that a mass $x$ lies between @low and @high grams, and think it as
            likely to fall below that range as above. Find the log-normal prior that says so: give
            its median in grams, and the standard deviation $s$ of $\ln x$.
            """,
        parts=["the median", "the width s"],
        hints=[r"In $\ln x$, each end of the range is $1.645\,s$ from the centre."],
        explanation=r"""
            The centre of $\ln x$ is midway between $\ln a$ and $\ln b$, so the median is
            $\sqrt{ab} = @median$ g. The whole range, $\ln(b/a)$, is $2 \times 1.645$ widths, so
            $s = @width$. A new unit of mass would change the median, but not $s$.
            """,
        code="""
            median = np.sqrt(low * high)
            width = np.log(high / low) / 3.29
            sensitivity_soft_bounds = [median, width]
            """,
        mistakes=[
            Mistake(
                "one side only",
                "The range reaches 1.645 widths on *each* side of the centre.",
                lambda median, width: [median, 2 * width],
            ),
            Mistake(
                "base ten",
                r"That is the width of $\log_{10} x$. Use natural logarithms.",
                lambda median, width: [median, width / np.log(10)],
            ),
            Mistake(
                "midpoint of the range",
                r"The prior is symmetric in $\ln x$, not in $x$.",
                lambda low, high, width: [(low + high) / 2, width],
            ),
            Mistake(
                "95% for 90%",
                "It takes 1.96 widths on each side to hold 95%. This range holds 90%.",
                lambda median, width: [median, width * 1.645 / 1.96],
            ),
        ],
    ),
    Number(
        id="sensitivity-effective",
        title="One heavy draw",
        level="warm-up",
        numbers={"count": [2000, 1000, 3000, 4000, 5000], "heavy": range(300, 800, 50)},
        statement=r"""
            After reweighting, @count draws each have the weight 1, and one more has the weight
            @heavy. What is the effective sample size?
            """,
        hints=["Equation (19.6) needs the sum of the weights, and the sum of their squares."],
        explanation=r"""
            With $n$ draws of weight 1 and one of weight $W$, equation (19.6) gives
            $(n + W)^2/(n + W^2) = @sensitivity_effective$. The heavy draw has well under half of
            the weight, but nearly all of the sum of squares, so its luck decides the answer.
            """,
        code="sensitivity_effective = (count + heavy) ** 2 / (count + heavy**2)",
        mistakes=[
            Mistake(
                "total over largest",
                "That is the total weight over the largest. Equation (19.6) uses squares.",
                lambda count, heavy: (count + heavy) / heavy,
            ),
            Mistake(
                "a share, not a count",
                "That is the effective *share* of the draws. How many draws is it?",
                lambda sensitivity_effective, count: sensitivity_effective / (count + 1),
            ),
        ],
    ),
    Number(
        id="sensitivity-tails",
        title="Two priors that agree on one number",
        level="core",
        numbers={"chance": [0.1, 0.05, 0.08, 0.15, 0.2], "times": [4, 3, 5, 6]},
        statement=r"""
            An exponential prior and a half-Cauchy prior each give the probability @chance to
            $\tau > U$. What probability does each give to $\tau > @times\,U$?
            """,
        parts=["the exponential", "the half-Cauchy"],
        hints=["Find each prior's parameter from equation (19.2). The answers do not involve $U$."],
        explanation=r"""
            Beyond $cU$, the exponential has $e^{-\beta c U} = \varepsilon^c$, which is @light. The
            half-Cauchy has $(2/\pi) \arctan[\tan(\pi\varepsilon/2)/c]$, which is @heavy, or nearly
            $\varepsilon/c$. If $\tau$ does turn out that large, the half-Cauchy gives way to the
            data much sooner.
            """,
        code="""
            light = chance**times
            heavy = 2 / np.pi * np.arctan(np.tan(np.pi * chance / 2) / times)
            sensitivity_tails = [light, heavy]
            """,
        mistakes=[
            Mistake(
                "a whole Cauchy",
                "A half-Cauchy has all its probability on one side, so its tail is twice as large.",
                lambda light, heavy: [light, heavy / 2],
            ),
            Mistake(
                "the wrong side",
                "Those are the probabilities *below* the limit.",
                lambda light, heavy: [1 - light, 1 - heavy],
            ),
        ],
    ),
    Number(
        id="sensitivity-predictors",
        title="Working back from a prediction",
        level="core",
        numbers={"count": [30, 12, 20, 40, 50, 60, 80], "least": [0.1, 0.02, 0.05, 0.15, 0.2]},
        statement=r"""
            A logistic regression has @count predictors, each $\pm 1$, and no other term. You are
            90% sure that a patient's chance $q$ is no nearer than @least to either 0 or 1. What
            width $s$ should the independent Gaussian priors of the coefficients have?
            """,
        hints=[
            r"Turn the range of $q$ into one of $z = \ln[q/(1 - q)]$. What is the standard "
            r"deviation of $z$?"
        ],
        explanation=r"""
            The statement is that $|z| < @edge$ with probability 90%. With $d$ predictors, $z$ is a
            Gaussian of width $s\sqrt{d}$. So that limit is $1.645\,s\sqrt{d}$, and
            $s = @sensitivity_predictors$. The more predictors there are, the less each can be
            expected to matter.
            """,
        code="""
            edge = np.log((1 - least) / least)
            sensitivity_predictors = edge / (1.645 * np.sqrt(count))
            """,
        mistakes=[
            Mistake(
                "widths added",
                "The variances of independent terms add, and not their widths.",
                lambda edge, count: edge / (1.645 * count),
            ),
            Mistake(
                "width of the sum",
                "That is the width of $z$. How much of it may each coefficient supply?",
                lambda edge: edge / 1.645,
            ),
            Mistake(
                "all in one tail",
                "The 10% that is left over is shared between two tails.",
                lambda edge, count: edge / (1.2816 * np.sqrt(count)),
            ),
        ],
    ),
    Function(
        id="sensitivity-weight",
        title="A weight in the right coordinate",
        level="core",
        numbers=_BOUNDS,
        statement=r"""
            A sampler worked with $u = \ln x$, under a prior flat in $u$ for
            $@low \le x \le @high$. The rival prior is flat in $x$ on the same range. Write the
            weight of the draw $u$, such that the mean weight estimates the ratio of the
            evidences. It will be tried only inside the range.
            """,
        hints=["Write both priors as normalised densities of the same variable."],
        explanation=r"""
            As a density of $u$, the old prior is $1/\ln(b/a)$. The rival is $1/(b - a)$ times
            $dx/du = e^u$. Their ratio is $w = e^u \ln(b/a)/(b - a)$. Working in $x$ gives the same
            weight, since the Jacobian then enters the other prior. Each prior is flat, but not in
            the same coordinate.
            """,
        code="""
            def sensitivity_weight(u):
                return np.exp(u) * np.log(high / low) / (high - low)
            """,
        at=lambda low, high: box(u=(np.log(low), np.log(high))),
        mistakes=[
            Mistake(
                "two coordinates",
                "You have divided a density of $x$ by a density of $u$. One needs a Jacobian.",
                lambda u, low, high: 0 * u + np.log(high / low) / (high - low),
            ),
            Mistake(
                "old over new",
                "The weight is the new prior over the old.",
                lambda u, sensitivity_weight: 1 / sensitivity_weight(u),
            ),
            Mistake(
                "not normalised",
                "The shape is right. But for the mean weight to be the ratio of the evidences, "
                "both priors must be normalised.",
                lambda u: np.exp(u),
            ),
        ],
    ),
    Number(
        id="sensitivity-schools",
        title="A sceptic reads the eight schools",
        level="core",
        numbers={"width": [3, 1.5, 2, 2.5, 3.5, 4, 4.5, 5, 6]},
        statement=r"""
            After `from priorlab import data`, the table `data.eight_schools()` has the columns
            `"effect"` and `"standard_error"`. Suppose that coaching has one true effect $\mu$,
            which every school measures with a Gaussian error. You fitted $\mu$ with a flat prior. A
            sceptic prefers a Gaussian prior of mean 0 and width @width. Reweight to it: find the
            new posterior mean of $\mu$, and the limit of $N_\text{eff}/N$ for many draws.
            """,
        parts=["the new mean", "the effective share"],
        hints=[
            r"The old posterior is proportional to $\exp[-\sum_j (y_j - \mu)^2/2s_j^2]$.",
            r"Random draws are too noisy for three figures. Take the averages "
            r"$\langle w \rangle_0$, $\langle w\mu \rangle_0$ and $\langle w^2 \rangle_0$ on a "
            r"fine grid of $\mu$.",
        ],
        explanation=r"""
            The old posterior is a Gaussian at 7.69, of width 4.07. The weight is the sceptic's
            Gaussian, up to a constant that cancels. Equation (19.5) gives the mean @mean, and
            $\langle w \rangle_0^2/\langle w^2 \rangle_0 = @share$. The weights have a ceiling, so
            a few thousand draws would serve. The data are too weak to overrule the sceptic.
            """,
        code="""
            from priorlab import data

            schools = data.eight_schools()
            mu = np.linspace(-40, 40, 2001)
            z = (schools["effect"] - mu[:, None]) / schools["standard_error"]
            old = np.exp(-np.sum(z**2, axis=1) / 2)
            old /= old.sum()
            w = np.exp(-(mu**2) / (2 * width**2))
            mean = old @ (w * mu) / (old @ w)
            share = (old @ w) ** 2 / (old @ w**2)
            sensitivity_schools = [mean, share]
            """,
        mistakes=[
            Mistake(
                "weights not normalised",
                r"Divide $\langle w\mu \rangle_0$ by $\langle w \rangle_0$.",
                lambda old, w, mu, share: [old @ (w * mu), share],
            ),
            Mistake(
                "grid points counted as draws",
                "The points of a grid are not draws. Average over the old posterior.",
                lambda mean, w: [mean, w.mean() ** 2 / np.mean(w**2)],
            ),
        ],
    ),
    Number(
        id="sensitivity-power",
        title="Which way does the prior pull?",
        level="hard",
        numbers={"events": [3, 1, 2, 4], "time": [10, 12, 14, 16], "beta": [2, 0.5, 1, 1.5]},
        statement=r"""
            You count $n = @events$ events in a time $T = @time$, so that the likelihood of their
            rate $r$ is $r^n e^{-rT}$. Your prior is $p \propto e^{-\beta r}$, with
            $\beta = @beta$. Power scaling replaces it by $m\,(p/m)^\alpha$. Find the derivative of
            the posterior mean of $r$ with respect to $\alpha$, at $\alpha = 1$: first with the
            measure $m = 1$, then with $m = 1/r$.
            """,
        parts=["with m = 1", "with m = 1/r"],
        hints=[
            r"Write out the posterior for any $\alpha$.",
            r"A density proportional to $r^{a - 1} e^{-br}$ has the mean $a/b$.",
        ],
        explanation=r"""
            With $m = 1$ the scaled prior is $e^{-\alpha\beta r}$, and the posterior mean is
            $(n + 1)/(T + \alpha\beta)$. Its derivative at 1 is $-\beta(n + 1)/(T + \beta)^2 =
            @flat$. With $m = 1/r$ the scaled prior is $r^{\alpha - 1} e^{-\alpha\beta r}$, and the
            mean is $(n + \alpha)/(T + \alpha\beta)$. The derivative gains the term $1/(T + \beta)$,
            and becomes @scale. The same prior pulls down or up, according to what it is compared
            with.
            """,
        code="""
            flat = -beta * (events + 1) / (time + beta) ** 2
            scale = flat + 1 / (time + beta)
            sensitivity_power = [flat, scale]
            """,
        mistakes=[
            Mistake(
                "the measure ignored",
                r"With $m = 1/r$ the scaled prior is $m\,(p/m)^\alpha$, which has a power of $r$.",
                lambda flat: [flat, flat],
            ),
            Mistake(
                "multiplied by the measure",
                r"The covariance is with $\ln(p/m)$, and $1/m$ is $r$.",
                lambda flat, scale: [flat, 2 * flat - scale],
            ),
        ],
    ),
    Written(
        id="sensitivity-widen",
        title="Why reweighting outwards fails",
        level="hard",
        statement=r"""
            The old posterior is a Gaussian of mean 0 and width 1. The new one has mean 0 and
            width $s > 1$. Derive the limit of $N_\text{eff}/N$ for many draws, and find the width
            at which it reaches zero. Then show that Pareto $k$ is $1 - 1/s^2$, and say what
            changes if $s < 1$.
            """,
        hints=[
            r"The mean of $w^r$ is a Gaussian integral. For which $r$ does it converge?",
            r"The mean of $w^r$ is finite just when $r < 1/k$.",
        ],
        explanation=r"""
            The ratio of the two densities is $w = s^{-1} e^{c x^2/2}$, where $c = 1 - 1/s^2$.
            Averaging $w^r$ over the old posterior gives

            $$
            \langle w^r \rangle_0 = \frac{s^{-r}}{\sqrt{2\pi}} \int e^{-(1 - rc)x^2/2}\,dx
            = \frac{s^{-r}}{\sqrt{1 - rc}},
            $$

            provided that $rc < 1$; otherwise the integral diverges. So $\langle w \rangle_0 = 1$
            and $\langle w^2 \rangle_0 = 1/(s\sqrt{2 - s^2})$, and $N_\text{eff}/N$ tends to
            $s\sqrt{2 - s^2}$. This reaches zero at $s = \sqrt2$: a posterior only 41% wider gives
            weights of infinite variance. The mean of $w^r$ is finite just when $r < 1/c$, so
            $k = c$. If $s < 1$, then $c$ is negative, the weights never exceed $1/s$, and every
            power has a finite mean. Narrowing wastes draws, but holds no surprises.
            """,
        rubric=[
            r"It finds the weight, and the mean of $w^r$ or of $w^2$, as a Gaussian integral.",
            r"It reaches $s\sqrt{2 - s^2}$, and says that this vanishes at $s = \sqrt2$.",
            r"It gets $k = 1 - 1/s^2$ from which means are finite, or from the weights' tail.",
            r"It says that for $s < 1$ the weights are bounded, so that reweighting is safe.",
        ],
    ),
    Written(
        id="sensitivity-report",
        title="Your own paragraph",
        level="core",
        statement=r"""
            Carry out the six steps of "A whole analysis" in chapter 19 for the rate of deaths in
            `data.horse_kicks()`, whose likelihood is in chapter 14, or for a problem of your own.
            Write the paragraph that would go in the paper.
            """,
        hints=[
            "With one parameter, `pl.from_density` can take the place of emcee.",
            "Choose the range and the rivals before you look at the posterior.",
        ],
        explanation=r"""
            One answer among many: "We modelled the 122 deaths in 200 corps-years as a Poisson
            process. Its rate is a scale parameter, so we gave it a log-normal prior, with 90% of
            its probability between one death a century and ten a year in each corps. That
            predicts a total toll from a few to about two thousand, which we thought credible for
            a rare accident that was worth recording. We find 0.61 deaths per corps-year (posterior
            median; 90% credible interval 0.52 to 0.70). Reweighting 4,000 draws to a flat prior
            from 0 to 1,000, or to $1/x$ from $10^{-8}$ to $10^8$, moved the median by less than
            0.01, with over 3,900 effective draws. The result assumes one rate for all the corps
            and all the years."
            """,
        rubric=[
            "It gives a reason for the prior's shape, and a source for its range other than the "
            "data being fitted.",
            "It says what the prior predicts for something observable.",
            "It reports an estimate with an interval, and says what kind of each.",
            "It names at least two rivals and how far they move the result, with a diagnostic "
            "for the weights or a fresh fit.",
        ],
    ),
]
