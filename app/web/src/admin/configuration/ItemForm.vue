<script setup lang="ts">
import { ElAlert, ElButton, ElForm } from 'element-plus'
import { computed, ref, shallowRef } from 'vue'
import { onBeforeRouteLeave, useRoute } from 'vue-router'
import { request } from '../../api/client'
import { hasCode } from '../../api/problem'
import { may } from '../../auth/session'
import { fieldLabel } from '../../consoles/labels'
import { confirmed } from '../../report'
import { explain } from '../../wording'
import { changesOf, type Field, initialValues, type Values } from '../form/fields'
import SchemaFields from '../form/SchemaFields.vue'
import { t } from '../wording'
import FieldChanges from './FieldChanges.vue'
import type { Item, Kind } from './kinds'

const { kind, path, fields, item } = defineProps<{ kind: Kind; path: string; fields: Field[]; item?: Item }>()
const emit = defineEmits<{ saved: [item: Item] }>()

const common = kind.common?.flatMap((name) => fields.filter((field) => field.name === name)) ?? fields
const rare = fields.filter((field) => !common.includes(field))
const unfolded = ref(false)

const base = shallowRef<Values>(item ?? { ...initialValues(fields), ...useRoute().query })
const draft = shallowRef(base.value)
const changes = computed(() => changesOf(base.value, draft.value))
const edited = computed(() => Object.keys(changes.value).length > 0)

const busy = ref(false)
const failure = ref<unknown>()
/** The version that this form began from, once someone else has saved another. */
const overtaken = shallowRef<Values>()
const faultyField = computed(() => /`\$\.(\w+)/.exec(String(failure.value))?.[1])

async function save() {
  busy.value = true
  failure.value = undefined
  try {
    const saved = await (item
      ? request<Item>('patch', path, { ...changes.value, version: base.value.version })
      : request<Item>('post', path, draft.value))
    base.value = draft.value = saved
    emit('saved', saved)
  } catch (error) {
    if (hasCode(error, 'configuration.changed')) await takeInTheirs().catch((reason) => (failure.value = reason))
    else failure.value = error
    unfolded.value ||= rare.some(({ name }) => name === faultyField.value)
  } finally {
    busy.value = false
  }
}

async function takeInTheirs() {
  const theirs = await request<Item>('get', path)
  overtaken.value = base.value
  draft.value = { ...theirs, ...changes.value }
  base.value = theirs
}

onBeforeRouteLeave(async () => !edited.value || confirmed(t('confirmDiscard'), t('discard')))
</script>

<template>
  <ElForm class="card" label-position="top" :disabled="!may(kind.writes)" @submit.prevent="save" @invalid.capture="unfolded ||= Boolean($event.target.closest('details'))">
    <component :is="kind.assistant ?? SchemaFields" :key="`${base.version}`" v-model="draft" :kind="kind.name" :fields="common" />
    <details v-if="rare.length" :open="unfolded" @toggle="unfolded = ($event.target as HTMLDetailsElement).open">
      <summary>{{ t('moreSettings') }}</summary>
      <SchemaFields :key="`${base.version}`" v-model="draft" :kind="kind.name" :fields="rare" />
    </details>
    <ElAlert v-if="overtaken" type="warning" :title="t('overtaken')" :closable="false">
      <FieldChanges :kind="kind.name" :before="overtaken" :after="base" />
    </ElAlert>
    <ElAlert v-if="failure" type="error" :title="faultyField ? fieldLabel(faultyField, kind.name) : t('notSaved')" :description="explain(failure)" :closable="false" />
    <div v-if="may(kind.writes)" class="row">
      <ElButton type="primary" native-type="submit" :loading="busy" :disabled="item && !edited">{{ t('save') }}</ElButton>
      <span v-if="item && edited" class="faint">{{ t('unsaved') }}</span>
    </div>
  </ElForm>
</template>

<style scoped>
.card {
  padding: 22px;
}
summary {
  margin-bottom: 16px;
  color: var(--accent);
  font-size: 14px;
}
.el-alert {
  margin-bottom: 16px;
}
@media (max-width: 760px) {
  .card {
    padding: 16px;
  }
}
</style>
