"""Exercises on isotropy, rotations and Fisher's cone."""

import numpy as np

from priorlab.exercises import Function, Mistake, Number, Sampler, Written, box

CHAPTER = 15

EXERCISES = [
    Number(
        id="directions-band",
        title="A survey's share of the sky",
        level="warm-up",
        numbers={"south": [30, 20, 25, 35, 40], "north": [75, 70, 80, 85]},
        statement=r"""
            A survey covers all longitudes, between the latitudes @south° and @north° north. What is
            the probability that a burst from an isotropic population lies within it?
            """,
        hints=["Slices of equal thickness have equal areas. How thick is this one?"],
        explanation=r"""
            The height $\sin b$ is flat from $-1$ to 1. The band's probability is its thickness over
            2, which is $(\sin @north^\circ - \sin @south^\circ)/2 = @directions_band$.
            """,
        code="directions_band = (np.sin(np.radians(north)) - np.sin(np.radians(south))) / 2",
        mistakes=[
            Mistake(
                "flat in latitude",
                "That is the share of the range of latitude. Bands near the pole have less area.",
                lambda south, north: (north - south) / 180,
            ),
            Mistake(
                "one hemisphere",
                "That is the share of the northern sky. The burst could be in the south.",
                lambda directions_band: 2 * directions_band,
            ),
        ],
    ),
    Number(
        id="directions-turn",
        title="Nearly aligned by chance",
        level="warm-up",
        numbers={"angle": [30, 15, 20, 25, 40, 45, 60]},
        statement=r"""
            Two identical molecules, with no symmetry of their own, tumble independently. What is
            the probability that a turn of less than @angle° would give one the orientation of the
            other?
            """,
        hints=[
            r"Take one molecule as the standard position. Then use "
            r"$2\sin^2(\omega/2) = 1 - \cos\omega$."
        ],
        explanation=r"""
            Whatever the first molecule's orientation, the second has the invariant prior relative
            to it. Equation (15.6) is $(1 - \cos\omega)/\pi$, and its integral from 0 to $a$ is
            $(a - \sin a)/\pi = @directions_turn$. For small angles this is $a^3/(6\pi)$, since
            three angles must be small together.
            """,
        code="""
            a = np.radians(angle)
            directions_turn = (a - np.sin(a)) / np.pi
            """,
        mistakes=[
            Mistake(
                "flat angle",
                "The angle of a random rotation is not flat. Small turns are rare.",
                lambda angle: angle / 180,
            ),
            Mistake(
                "a direction, not an orientation",
                "That is the chance that their poles are so close. The twists must agree as well.",
                lambda a: (1 - np.cos(a)) / 2,
            ),
            Mistake(
                "density, not probability",
                "That is the density at @angle°. Integrate it over all the smaller turns.",
                lambda a: (1 - np.cos(a)) / np.pi,
            ),
        ],
    ),
    Number(
        id="directions-mass",
        title="A planet's least mass",
        level="core",
        numbers={"factor": [2, 1.5, 2.5, 3, 4, 5]},
        statement=r"""
            A star's wobble gives only $M \sin\iota$, where $M$ is the mass of its planet and
            $\iota$ is the inclination of the orbit. Before any data, with an isotropic orbit, how
            probable is it that $M$ is more than @factor times $M \sin\iota$?
            """,
        hints=[r"Turn the condition into one on $\cos\iota$, which is flat from $-1$ to 1."],
        explanation=r"""
            For a factor $f$ we need $\sin\iota < 1/f$, that is, $|\cos\iota| > \sqrt{1 - 1/f^2}$.
            The cosine is flat, so the probability is $1 - \sqrt{1 - 1/f^2} = @directions_mass$.
            Face-on orbits are rare, and so the least mass is usually not far short of the true one.
            """,
        code="directions_mass = 1 - np.sqrt(1 - 1 / factor**2)",
        mistakes=[
            Mistake(
                "flat in the inclination",
                r"That takes $\iota$ to be flat. An isotropic orbit is more often edge-on.",
                lambda factor: np.arcsin(1 / factor) / (np.pi / 2),
            ),
            Mistake(
                "flat in the sine",
                "An inclination is measured from the pole, so it is its cosine that is flat.",
                lambda factor: 1 / factor,
            ),
            Mistake(
                "one face only",
                "The orbit's axis may point towards us or away from us.",
                lambda directions_mass: directions_mass / 2,
            ),
            Mistake(
                "the other side",
                "That is the probability that the mass is *less* than that.",
                lambda directions_mass: 1 - directions_mass,
            ),
        ],
    ),
    Sampler(
        id="directions-sampler",
        title="Stars overhead",
        level="core",
        numbers={"lowest": [20, 10, 15, 25, 30], "reach": [50, 20, 100, 200]},
        statement=r"""
            Stars fill space evenly. Return `n` draws of the longitude, latitude and distance of a
            star, given that its latitude is above @lowest° and its distance is less than @reach.
            Use an array of shape `(n, 3)`, with the angles in radians and the longitude from 0 to
            $2\pi$.
            """,
        hints=["For each of the three, find the function of it that is flat."],
        explanation=r"""
            The volume element is $r^2 \cos b\,d\ell\,db\,dr$. It is a product, and so is the
            region, so the three are independent. The flat quantities are $\ell$, $\sin b$ and
            $r^3$. Draw each between its limits, and invert.
            """,
        code="""
            def directions_sampler(n, rng):
                longitude = rng.uniform(0, 2 * np.pi, n)
                height = rng.uniform(np.sin(np.radians(lowest)), 1, n)
                distance = reach * rng.random(n) ** (1 / 3)
                return np.column_stack([longitude, np.arcsin(height), distance])
            """,
        mistakes=[
            Mistake(
                "flat in latitude",
                "The distances are right, but the directions crowd round the pole.",
                lambda n, rng, lowest, directions_sampler: np.where(
                    [False, True, False],
                    rng.uniform(np.radians(lowest), np.pi / 2, (n, 1)),
                    directions_sampler(n, rng),
                ),
            ),
            Mistake(
                "flat in distance",
                "The directions are right, but a distant shell has more room than a near one.",
                lambda n, rng, reach, directions_sampler: np.where(
                    [False, False, True], rng.uniform(0, reach, (n, 1)), directions_sampler(n, rng)
                ),
            ),
            Mistake(
                "area for volume",
                "The directions are right, but the distances would fill a disc evenly, not a ball.",
                lambda n, rng, reach, directions_sampler: np.where(
                    [False, False, True],
                    reach * np.sqrt(rng.random((n, 1))),
                    directions_sampler(n, rng),
                ),
            ),
        ],
    ),
    Number(
        id="directions-lava",
        title="Fisher's own example",
        level="core",
        numbers={"percent": [95, 68, 80, 90, 99]},
        statement=r"""
            After `from priorlab import data`, the table `data.iceland_lava()` has nine magnetic
            directions, in the columns `"declination_deg"` and `"inclination_deg"`. Find the
            declination and inclination of their resultant, and the radius of the cone that holds
            the true direction with probability @percent%. Use Fisher's likelihood, an isotropic
            prior on the direction and the prior $1/\kappa$. Give all three in degrees.
            """,
        parts=["declination", "inclination", "radius of the cone"],
        hints=["Add the nine unit vectors, and keep every digit of $R$: you need $n - R$."],
        explanation=r"""
            The resultant has the length $R = @R$. With $P$ the probability outside the cone,
            equation (15.8) gives $R\cos a = n - (n - R)\,P^{-1/(n-1)}$. The declination,
            inclination and radius are @directions_lava. The declination differs from the mean
            bearing that we found on the circle, because a steep direction has a short horizontal
            part, and so has less say in it.
            """,
        code="""
            from priorlab import data

            lava = data.iceland_lava()
            longitude = np.radians(lava["declination_deg"])
            latitude = np.radians(lava["inclination_deg"])
            x = np.sum(np.cos(latitude) * np.cos(longitude))
            y = np.sum(np.cos(latitude) * np.sin(longitude))
            z = np.sum(np.sin(latitude))
            R = np.sqrt(x**2 + y**2 + z**2)

            def cone(outside, power=8):
                return np.arccos((9 - (9 - R) * outside ** (-1 / power)) / R)

            mean = [np.arctan2(y, x), np.arcsin(z / R)]
            directions_lava = np.degrees([*mean, cone(1 - percent / 100)])
            """,
        mistakes=[
            Mistake(
                "angles averaged",
                "The cone is right, but those are the means of the angles. Use the resultant.",
                lambda longitude, latitude, cone, percent: np.degrees(
                    [longitude.mean(), latitude.mean(), cone(1 - percent / 100)]
                ),
            ),
            Mistake(
                "inside for outside",
                "Equation (15.8) gives the probability *outside* the cone.",
                lambda mean, cone, percent: np.degrees([*mean, cone(percent / 100)]),
            ),
            Mistake(
                "n for n - 1",
                "The direction is right. Look again at the power in equation (15.8).",
                lambda mean, cone, percent: np.degrees([*mean, cone(1 - percent / 100, 9)]),
            ),
            Mistake(
                "radians",
                "Those are in radians. Give them in degrees.",
                lambda directions_lava: np.radians(directions_lava),
                credit=0.75,
            ),
        ],
    ),
    Function(
        id="directions-concentration",
        title="How tight is the cluster?",
        level="hard",
        numbers={"count, length": [(10, 9.8), (8, 7.85), (12, 11.7), (6, 5.9), (15, 14.6)]},
        statement=r"""
            The resultant of @count directions has the length $R = @length$. With Fisher's
            likelihood, an isotropic prior for the true direction and the prior $1/\kappa$, write
            the posterior density of $\kappa$. It need not be normalised, and will be tried only for
            $\kappa$ between 10 and 40.
            """,
        hints=[
            r"This time integrate over the direction. Under the prior, $\cos\delta$ is flat.",
            r"For such $\kappa$ you may drop $e^{-\kappa}$ beside $e^{\kappa}$.",
        ],
        explanation=r"""
            The likelihood is $\kappa^n e^{-\kappa n} e^{\kappa R\cos\delta}$. Averaging the last
            factor over a flat $\cos\delta$ gives $\sinh(\kappa R)/(\kappa R)$, which is very nearly
            $e^{\kappa R}/(2\kappa R)$. With the prior, the posterior is proportional to
            $\kappa^{n-2} e^{-\kappa(n - R)}$. Its mean, $(n - 1)/(n - R)$, is the estimate of
            $\kappa$ that geologists quote. One specimen's worth of information has gone into
            finding the direction.
            """,
        code="""
            def directions_concentration(kappa):
                return kappa ** (count - 2) * np.exp(-kappa * (count - length))
            """,
        returns="density",
        up_to_constant=True,
        at=lambda: box(kappa=(10, 40)),  # beyond this, a right answer's sinh(κR) can overflow
        mistakes=[
            Mistake(
                "one power too many",
                r"You have one power of $\kappa$ too many. Did you include both the prior and the "
                "integral over the direction?",
                lambda kappa, directions_concentration: kappa * directions_concentration(kappa),
            ),
            Mistake(
                "likelihood at the best direction",
                r"That is the likelihood at $\delta = 0$. Average over directions, and "
                r"use the prior.",
                lambda kappa, directions_concentration: kappa**2 * directions_concentration(kappa),
            ),
        ],
    ),
    Written(
        id="directions-generators",
        title="The sphere from its generators",
        level="hard",
        statement=r"""
            Derive equation (15.2) without speaking of area, by the method of chapter 8: each
            generator $\xi$ imposes $\operatorname{div}(p\,\xi) = 0$ in the coordinates $(\ell, b)$.

            1. What does a turn about the $z$ axis say about $p(\ell, b)$?
            2. A turn about the $x$ axis has $dy/dt = -z$ and $dz/dt = y$. Find $d\ell/dt$ and
               $db/dt$.
            3. Solve for $p$, and normalise it. Why is there no need to try the $y$ axis?
            """,
        hints=[r"Differentiate $z = \sin b$ and $\tan\ell = y/x$."],
        explanation=r"""
            A turn about $z$ has the generator $(1, 0)$, so $\partial p/\partial\ell = 0$, and $p$
            depends only on $b$.

            For the turn about $x$, $\cos b\,db/dt = y$ gives $db/dt = \sin\ell$. And
            $d\ell/dt = (x\,dy/dt)/(x^2 + y^2) = -\tan b\cos\ell$. The condition is then

            $$
            p\,\tan b\,\sin\ell + \frac{dp}{db}\,\sin\ell = 0.
            $$

            So $d\ln p/db = -\tan b$, and $p \propto \cos b$. Its integral over both angles is
            $4\pi$.

            A turn about $y$ can be made from the other two: swing the $y$ axis onto the $x$ axis by
            a quarter turn about $z$, turn about $x$, and swing back. A density that survives each
            step survives all three.
            """,
        rubric=[
            "It shows that the density does not depend on the longitude.",
            r"It finds the generator $d\ell/dt = -\tan b\cos\ell$, $db/dt = \sin\ell$.",
            r"It solves the divergence condition, and normalises the result to $\cos b/(4\pi)$.",
            "It explains that turns about two axes generate those about the third, or checks the "
            "third directly.",
        ],
    ),
]
