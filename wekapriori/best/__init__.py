"""A few rules worth reading, with no thresholds to guess.

`associations` mines `candidates`, tests them against `chance` and picks a few that differ. For a
target in a table, `targeted` searches for `subgroups` instead. Both return a `shortlist`.
"""

from wekapriori.base.errors import announce
from wekapriori.base.keywords import takes
from wekapriori.base.names import as_list
from wekapriori.best.shortlist import Shortlist, coarse_binning
from wekapriori.options import BestOptions
from wekapriori.prepare import binned_rows, hold_out, job_for, loaded
from wekapriori.read import Source
from wekapriori.rules.customers import customers_notice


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
            from wekapriori.best.associations import Associations

            search = Associations(searched, binned_rows(searched, coarse_binning(options)), options)
            if not len(shortlist := search.shortlist()):
                search.explain(shortlist)
        announce(customers_notice(searched.schema.customer, shortlist._tallies.n_customers))
        if held_out is not None:
            shortlist.settings = {**shortlist.settings, "held out": f"{len(held_out):,} rows"}
        return shortlist.with_measures(options.measures)._with_holdout(held_out)
