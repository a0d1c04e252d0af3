# Model-labelled. InsightBench (Gaurav Sahu et al., ServiceNow Research, MIT licence) gives its
# reference insights in prose. Each one that claims a pattern is listed here by its place in the
# task's `insight_list`, with a regular expression for "KIND: sentence" of a finding that states it.
# The others say that something is even or unchanged, or are forecasts or advice.
developed on:
  flag-1:
    0: '^imbalance: Category Hardware'
    1: '^wording: .*“printer.*Hardware'
    2: '^wording: .*“printer” in [5-9]\d%.*Hardware'
    3: '^concentration: .*Hardware.*location Australia'
    5: '“printer546”'
  flag-10:
    0: '^trend: Average days from opened to closed rose'
    1: '^correlation: .*number of .*days from opened to closed'
  flag-31:
    0: '^difference: Average days .* for department Finance'
    1: 'with department Finance, .*category Cost Reduction'
    2: '^difference: Average days .* for category Cost Reduction'
    3: 'category Cost Reduction, average days .* rose'
  flag-50:
    2: '^trend: Average days from opened to closed fell'
held out:
  flag-2:
    0: '^trend: Average days from opened to closed rose'
    1: '^correlation: .*number of .*days from opened to closed'
  flag-13:
    1: '^trend: The number of .* rose'
  flag-40:
    0: '^difference: Average (processing period|days).* for department'
    1: '^(difference|wording): (?=.*amount)(?=.*description)'
    2: '^difference: Among .*department.*(processing period|days).* for category'
    3: '^correlation: (?=.*Development)(?=.*amount)(?=.*(processing period|days))'
  flag-69:
    0: '^difference: Average days .* for department Finance'
    1: '^correlation: (?=.*amount)(?=.*days from opened to processed)'
