<View>
  {# A Jinja template. `words` is the language's words.toml. #}
  <Style>{% include "form.css" %}</Style>
  <View className="shown"><HyperText name="text" value="$text" inline="true" selectionEnabled="false"/></View>
  {% for slot in slots %}
  {% if loop.first %}
  <View className="slot">
  {% else %}
  <View className="slot quiet" visibleWhen="choice-selected" whenTagName="type{{ slot - 1 }}">
  {% endif %}
    <View className="row">
      <Header size="5" value="{{ words['type%d' % slot] }}"/>
      <View className="cell">
        <Choices name="type{{ slot }}" toName="text" showInline="true" required="{{ loop.first | lower }}"
                 requiredMessage="{{ words.type_required }}">
          {% for type in types %}
          <Choice value="{{ type }}" html="{{ words[type] }}" hotkey="{{ loop.index if slot == 1 else no_key }}"/>
          {% endfor %}
        </Choices>
      </View>
    </View>
    <View visibleWhen="choice-selected" whenTagName="type{{ slot }}">
      <View className="row">
        <Header size="5" value="{{ words.topic }}"/>
        <View className="cell">
          <Choices name="topic{{ slot }}" toName="text" value="${{ 'main_topics' if slot == 1 else 'topics' }}"
                   showInline="true" required="true" requiredMessage="{{ words.topic_required }}"
                   visibleWhen="choice-selected" whenTagName="type{{ slot }}"/>
          <View visibleWhen="choice-selected" whenTagName="topic{{ slot }}" whenChoiceValue="other">
            <TextArea name="other_topic{{ slot }}" toName="text" rows="1" maxSubmissions="1" editable="true"
                      placeholder="{{ words.other_topic }}"/>
          </View>
        </View>
      </View>
      <View className="row quiet">
        <Header size="5" value="{{ words.attributes }}"/>
        <View className="cell">
          {% for number in candidates %}
          <View visibleWhen="choice-selected" whenTagName="topic{{ slot }}" whenChoiceValue="t{{ number }}">
            <Choices name="relations{{ slot }}_{{ number }}" toName="text" value="$relations{{ number }}"
                     choice="multiple" showInline="true"/>
          </View>
          {% endfor %}
          <TextArea name="other_attributes{{ slot }}" toName="text" rows="1" editable="true"
                    placeholder="{{ words.other_attributes }}"/>
        </View>
      </View>
    </View>
  </View>
  {% endfor %}
  <View className="slot row">
    <Header size="5" value="{{ words.profile }}"/>
    <View className="cell">
      <TextArea name="profile" toName="text" rows="1" editable="true" placeholder="{{ words.profile_hint }}"/>
    </View>
  </View>
</View>
