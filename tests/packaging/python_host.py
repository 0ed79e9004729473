"""A program that uses the installed package. Usage: python_host.py DATABASE CREATE SELECT QUERY"""

import sqlite3
import sys

import auraknn

database, create, select, query = sys.argv[1:]
connection = sqlite3.connect(database)
auraknn.load(connection)
connection.execute(create)
for row_id, dist in connection.execute(select, [query]):
    print(f"{row_id}|{dist}")
