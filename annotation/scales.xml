<View>
  {# A Jinja template. `scale` is one form of scales.toml, and `words` the language's words.toml. #}
  {% include "head.xml" %}
  {% for field, hotkeys in scale.fields.items() %}
  <View className="slot row">
    <Header size="5" value="{{ words[field] }}"/>
    <Choices name="{{ field }}" toName="text" showInline="true" required="true"
             requiredMessage="{{ words.score_required }} {{ words[field] }}">
      {% for hotkey in hotkeys %}
      <Choice value="{{ loop.index0 }}" html="{{ words['%s_%d' % (field, loop.index0)] }}" hotkey="{{ hotkey }}"/>
      {% endfor %}
    </Choices>
  </View>
  {% endfor %}
  {% if scale.comment %}
  <View className="slot row">
    <Header size="5" value="{{ words.comment }}"/>
    <TextArea name="comment" toName="text" rows="1" editable="true" placeholder="{{ words.comment_hint }}"/>
  </View>
  {% endif %}
</View>
