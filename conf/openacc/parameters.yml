source:
  format: openacc
  title: OpenACC
  credit: OpenACC, © European Union, Joint Research Centre
  licence: CC BY 4.0

extraction:
  max_duration_s: 60  # recordings last many minutes
