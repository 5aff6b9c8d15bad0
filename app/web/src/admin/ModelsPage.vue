<script setup lang="ts">
import { ElButton, ElPopconfirm } from 'element-plus'
import { ref } from 'vue'
import { api, everything } from '../api/client'
import type { Model } from '../api/types'
import { t } from '../i18n'
import { report } from '../report'
import ModelForm from './ModelForm.vue'

const models = ref<Model[]>([])
const editing = ref<Partial<Model>>()

function load() {
  editing.value = undefined
  everything<Model>('/admin/models').then((found) => (models.value = found), report)
}
load()
</script>

<template>
  <main>
    <h1>{{ t('models') }}</h1>
    <p class="faint">{{ t('modelsHint') }}</p>
    <ul>
      <li v-for="model in models" :key="model.id">
        <div>
          <component :is="model.enabled ? 'strong' : 's'">{{ model.name }}</component>
          <div class="faint">{{ model.model }} · {{ model.base_url }}</div>
        </div>
        <ElButton text @click="editing = model">{{ t('edit') }}</ElButton>
        <ElPopconfirm :title="t('confirmRemove')" @confirm="api('DELETE', `/admin/models/${model.id}`).then(load, report)">
          <template #reference><ElButton text>{{ t('remove') }}</ElButton></template>
        </ElPopconfirm>
      </li>
    </ul>
    <ElButton type="primary" @click="editing = {}">{{ t('addModel') }}</ElButton>
    <ModelForm v-if="editing" :model="editing" @close="editing = undefined" @saved="load" />
  </main>
</template>

<style scoped>
main {
  flex: 1;
  overflow-y: auto;
  padding: 32px max(20px, calc(50% - 510px));
}
ul {
  padding: 0;
}
li {
  display: flex;
  align-items: center;
  padding: 10px 0;
  border-bottom: 1px solid var(--line);
}
li > div {
  flex: 1;
  overflow-wrap: anywhere;
}
</style>
