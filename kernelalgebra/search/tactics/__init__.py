"""The tactics for each judgment, the most elementary first. The first of each needs no search."""

from kernelalgebra.search.prover import Tactic
from kernelalgebra.search.tactics import (
    anchoring,
    composition,
    curved,
    expansion,
    increments,
    line,
    monotone,
    negative,
    radial,
    respelling,
    series,
    special,
    structure,
)

QUICK: dict[str, list[Tactic]] = {
    "psd": [
        structure.as_written_shows,
        respelling.by_filled_value,
        structure.by_long_warp,
        composition.space_time,
        structure.by_parts,
        expansion.exponential,
        expansion.by_matrix,
        special.by_table,
        composition.of_distance,
        expansion.by_coordinates,
        expansion.by_factors,
        composition.of_kernel,
        expansion.by_terms,
        structure.by_warp,
    ],
    "cnd": [
        negative.as_written_shows,
        negative.by_distance,
        negative.by_parts,
        negative.by_geodesic,
        negative.of_distance,
        negative.by_mixed_terms,
        negative.by_negation,
        structure.cnd_by_warp,
        structure.cnd_by_continuity,
    ],
    "cm": [
        monotone.matern_polynomial,
        monotone.cm_by_table,
        monotone.cm_as_hyperbolic,
        monotone.cm_as_written,
        monotone.cm_by_factors,
        monotone.cm_by_terms,
        monotone.cm_by_bernstein,
        monotone.cm_inside,
        monotone.cm_by_slope,
    ],
    "bernstein": [monotone.bernstein_by_terms, monotone.bernstein_inside, monotone.bernstein_by_slope],
    "series": [
        series.polynomial,
        series.as_written_shows,
        series.inside,
        series.by_factors,
        series.by_parity,
        series.by_slope,
    ],
    "radial": [radial.compact, radial.bessel, radial.by_spectrum, radial.convex],
}
# These are slow to fail, so they wait until the others have been tried on every part.
THOROUGH = QUICK | {
    "psd": [
        *QUICK["psd"],
        increments.by_combination,
        respelling.by_sincs,
        line.by_divided_difference,
        line.by_branch,
        increments.by_gap,
        increments.by_increments,
        special.by_rare_rules,
        curved.of_angle,
        composition.poisson,
        increments.by_conditioning,
        anchoring.by_anchoring,
        anchoring.by_homogeneity,
        structure.by_continuity,
        respelling.respelled,
    ]
}
