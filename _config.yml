title: Priors from Symmetry
author: the authors of Priors from Symmetry
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", ".venv", "_build", "dist", "src", "tests", "benchmarks", "docs"]

execute:
  execute_notebooks: cache
  run_in_temp: true
  timeout: 600
  show_tb: true
  stderr_output: warn

parse:
  myst_enable_extensions: [deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # Listed in full to leave out thebe, whose script throws.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - priorlab.site.extension
    language: en
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_favicon: book/static/favicon.svg
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      use_fullscreen_button: false
      back_to_top_button: false  # it floats over readouts and answer boxes
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
      footer_content_items: [copyright.html]
    html_context:
      default_mode: auto
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
    autodoc_typehints: none
    autodoc_mock_imports: [bilby]
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    napoleon_use_param: false
    napoleon_use_rtype: false
    default_role: literal
