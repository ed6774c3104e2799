-- The rows of a source that an earlier file also has. Equal rows within a file are separate
-- records, so a file's second copy repeats only another file's second copy.
with recognisable as not materialized (
    select
        *,
        {% if spans %}
            -- Files that were staged before have had their repeats removed, and count as one.
            case when file in (select unnest({{ fresh }})) then file else '' end as _export,
            epoch_ms({{ time }}) // 60000 as _bucket
        {% else %}
            file as _export,
            hash({{ compared }}) as _bucket
        {% endif %}
    from {{ table }}
    where
        ({{ id }} is not null or {{ time }} is not null)
        {% if spans %}
            and (
                false
                {% for first, last in spans %}
                    or {{ time }} between make_timestamptz({{ first }}) and make_timestamptz({{ last }})
                {% endfor %}
            )
        {% endif %}
),

shared as (
    select _bucket
    from recognisable
    group by _bucket
    having min(_export) < max(_export)
),

copies as (
    select
        *,
        row_number() over (partition by _export, {{ compared }} order by file, line) as _copy
    from recognisable
    where _bucket in (select _bucket from shared)
)

select
    file,
    line
from copies
qualify file > min(file) over (partition by _copy, {{ compared }})
