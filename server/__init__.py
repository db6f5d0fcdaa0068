"""Stations, REST, the live websocket, storage and the dashboard."""
