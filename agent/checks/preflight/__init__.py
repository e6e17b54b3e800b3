"""The entity pre-flight: is each name, date and event in a text attested in its sources?"""
