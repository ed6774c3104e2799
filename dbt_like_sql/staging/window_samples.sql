-- At most about 5,000 rows from each of `source_windows`.
with dated as (select * from ({{ dated }})),

sizes as (
    select
        window_number,
        count(*) as window_rows
    from dated
    group by window_number
)

select
    {{ columns }},
    window_number
from dated
inner join sizes using (window_number)
where hash(dated.file, dated.line) % (1 + sizes.window_rows // 5000)::ubigint = 0
order by window_number
