-- One row per driver. A file may list one twice, as after a change of depot: the last known counts.
select
    driver_id,
    {% for name in ['sex', 'education', 'birth_date', 'licensed_on', 'depot'] %}
        arg_max({{ name | sql }}, line) as {{ name | sql }},
    {% endfor %}
from {{ ref('drivers') }}
group by driver_id
