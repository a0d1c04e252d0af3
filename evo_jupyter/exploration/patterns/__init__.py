"""One kind of pattern to a file. Each screens a sample, and says how to show what it finds."""

from evo_jupyter.exploration.patterns.correlations import correlations
from evo_jupyter.exploration.patterns.departures import departures
from evo_jupyter.exploration.patterns.differences import concentrations, differences
from evo_jupyter.exploration.patterns.imbalances import imbalances
from evo_jupyter.exploration.patterns.loads import loads
from evo_jupyter.exploration.patterns.outliers import outliers
from evo_jupyter.exploration.patterns.spikes import spikes
from evo_jupyter.exploration.patterns.trends import trends
from evo_jupyter.exploration.patterns.wordings import keywords, wordings

PATTERNS = (
    trends,
    departures,
    spikes,
    outliers,
    imbalances,
    differences,
    concentrations,
    correlations,
    loads,
    wordings,
    keywords,
)
WITHIN_A_GROUP = (differences, concentrations, correlations)
"""The others have been sought for each group already, or would say the same again."""
