"""A small ferry company, whose figures can be worked out by eye."""

FILES = {
    "ports": """port_id,name,region
1,Skerry,North
2,Tarbet,North
3,Ulvay,South
""",
    "crew": """crew_id,first_name,last_name,grade,hire_date,manager_id
1,Ines,Marlow,Master,2015-03-02,
2,Oren,Vask,Mate,2019-07-15,1
3,Pia,Lunde,Mate,2022-01-10,1
""",
    "customers": """customer_id,name,country,segment,joined_on,email
1,Aldous Timber,Norway,Trade,2023-02-01,a@example.org
2,Brack Dairy,Norway,Trade,2024-05-09,
3,Corrin Tours,Ireland,Leisure,2025-01-20,c@example.org
4,Dunlin Salt,United States,Trade,2025-06-11,d@example.org
5,Ewer Glass,Ireland,Trade,2025-09-30,
""",
    "bookings": """\
booking_id,customer_id,origin_id,destination_id,agent_id,booking_date,paid_date,status,amount_usd,wait_minutes
501,1,1,3,2,2024-02-10,2024-02-14,paid,100.00,10
502,2,1,2,2,2024-06-03,2024-06-13,paid,60.00,20
503,1,3,1,3,2024-11-21,,overdue,40.00,
504,1,1,3,2,2025-01-15,2025-01-19,paid,150.00,30
505,3,2,3,3,2025-02-02,2025-02-04,paid,50.00,5
506,3,1,3,2,2025-02-20,,overdue,20.00,15
507,4,3,2,2,2025-07-08,2025-07-20,paid,70.00,40
508,2,1,2,3,2025-10-12,,overdue,10.00,
""",
    "extras": """extra_id,booking_id,service,quantity,unit_price
1,501,Cabin,1,30.00
2,504,Cabin,2,30.00
3,504,Meal,3,5.00
4,504,Kennel,1,8.00
5,505,Meal,2,5.00
6,507,Meal,1,5.00
""",
}


def write_tables(folder):
    folder.mkdir(exist_ok=True)
    for name, text in FILES.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder
