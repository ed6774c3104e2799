-- A sum of hashes for each quarter hour of some files' staged rows. Every day begins on one.
select
    {{ source }} as source,
    file,
    floor(epoch_us({{ time }}) / 9e8) * 900 as begins,
    sum(hash(*columns(* exclude (file, line)))) as content
from {{ table }}
where file in (select unnest({{ files }}::text[]))
group by file, begins
