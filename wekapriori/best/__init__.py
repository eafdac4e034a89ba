"""A few rules worth reading, with no thresholds to guess.

With a target, `targeted` prepares a search for `subgroups`. Without one, `associations` mines
candidates, tests them and picks a few that differ. Both return a `shortlist`.
"""

from wekapriori.base.keywords import takes
from wekapriori.base.names import as_list
from wekapriori.best.shortlist import Shortlist
from wekapriori.options import BestOptions
from wekapriori.prepare import hold_out, job_for, loaded
from wekapriori.read import Source


@takes(BestOptions)
def best_rules(data: Source, options: BestOptions) -> Shortlist:
    """Up to `num_rules` short rules that are strong, well supported and about different rows.

    The least count and the greatest length are chosen from the data, unless they are given. With a
    target, thresholds on numbers are searched; without one, numbers go into three bins.
    """
    with job_for(options):
        searched, held_out = hold_out(loaded(data, options), options)
        if as_list(options.target):
            from wekapriori.best.targeted import for_target

            shortlist = for_target(searched, options)
        else:
            from wekapriori.best.associations import without_target

            shortlist = without_target(searched, options)
        if held_out is not None:
            shortlist.settings = {**shortlist.settings, "held out": f"{len(held_out):,} rows"}
        return shortlist.with_measures(options.measures)._with_holdout(held_out)
