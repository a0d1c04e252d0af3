import pandas as pd


def test_ids_that_only_happen_to_overlap_are_no_join(make_evo):
    trips = pd.DataFrame({"trip_id": [1, 2, 3], "town": ["a", "b", "c"]})
    trip_fares = pd.DataFrame({"trip_id": [1, 1, 2], "fare_id": [1, 2, 3]})
    drivers = pd.DataFrame({"driver_id": [1, 2, 3], "grade": ["x", "y", "z"]})
    trip_drivers = pd.DataFrame({"trip_driver_id": [1, 2, 3], "driver_id": [2, 2, 3]})
    evo = make_evo(trips=trips, trip_fares=trip_fares, drivers=drivers, trip_drivers=trip_drivers)
    assert sorted(join.partition(" (")[0] for join in evo.build().joins) == [
        "trip_drivers.driver_id = drivers.driver_id",
        "trip_fares.trip_id = trips.trip_id",
    ]


def test_a_column_that_holds_a_private_columns_values_is_private(make_evo):
    people = pd.DataFrame({"person_id": [1, 2], "name": ["Ann Marker", "Bo Marker"]})
    rota = pd.DataFrame({"week": [1, 2, 3], "monday": ["Ann Marker", "Bo Marker", "Ann Marker"]})
    mapping = make_evo(people=people, rota=rota).resolve("monday")[0].mapping
    assert (mapping.private, mapping.values) == (True, ())
